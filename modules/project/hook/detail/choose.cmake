# The hook's choice: what CMake would take, unless that is at fault.
_cukeel_use(
  findings install/resolve leaks/environment project/audit/audit project/request
  project/scale/settings report/report resolver/choice support toolkit/view
)

# The further arguments are fields of the request.
function(_cukeel_hook_resolve out asked_by)
  _cukeel_parse_request(request cukeel-inject)
  _cukeel_set(${request} asked_by ${asked_by} audits TRUE ${ARGN})
  _cukeel_resolve(record ${request})
  set(${out} ${record} PARENT_SCOPE)
endfunction()

function(_cukeel_hook_accept record)
  _cukeel_print_record(cukeel-inject ${record})
  _cukeel_prepare_scaling()
  _cukeel_keep_choice(${record})
  _cukeel_clean_environment(${record})
  _cukeel_schedule_audit(${record} "${CMAKE_SOURCE_DIR}")
  # A view may go with the cache, and configuring again brings it back.
  _cukeel_get(toolkit ${record} toolkit)
  _cukeel_paths_for_build(paths ${toolkit})
  if(paths.nvcc MATCHES "/views-v1/")
    _cukeel_use(project/language/watch)
    _cukeel_watch_toolkit(${toolkit})
  endif()
endfunction()

# Gives nvcc as it was found or named, if it works that way, so that the commands stay the same.
function(_cukeel_nvcc_as_found out toolkit)
  _cukeel_pick(toolkit found_as needs_resolving view)
  _cukeel_paths_for_build(paths ${toolkit})
  set(${out} "${toolkit.found_as}" PARENT_SCOPE)
  if(toolkit.view OR toolkit.needs_resolving)
    set(${out} "${paths.nvcc}" PARENT_SCOPE)
  endif()
endfunction()

# Gives the record for the CUDA language, or the empty string if the choice is left to CMake.
function(_cukeel_hook_choose out)
  _cukeel_hook_resolve(record enable_language)
  _cukeel_findings(errors ${record} error)
  if(errors)
    _cukeel_use(project/hook/detail/failure)
    _cukeel_hook_fail(${record})
    _cukeel_memo_set(hook.failed ${record})
    set(record "")
  else()
    _cukeel_hook_accept(${record})
  endif()
  _cukeel_memo_set(hook.language "${record}")
  set(${out} "${record}" PARENT_SCOPE)
endfunction()
