#[[
The resolver: settings -> candidates -> inspection -> host compiler and probe -> one record.

It runs the same in a project and in script mode. It prints nothing and stops for nothing: failures
are findings in the record, and a record without errors is a toolchain that works.
#]]
include_guard(GLOBAL)

# Where the request allows it, what is missing is installed first, and that shows its progress.
function(_cukeel_resolve out request)
  _cukeel_resolve_installed(record ${request})
  _cukeel_get(may_install ${request} may_install)
  if(may_install)
    _cukeel_install_missing(installed ${record})
    if(installed)
      _cukeel_resolve_installed(record ${request})
    endif()
  endif()
  set(${out} ${record} PARENT_SCOPE)
endfunction()

function(_cukeel_resolve_installed out request)
  _cukeel_new(record record)
  set(${out} ${record} PARENT_SCOPE)
  _cukeel_check_platform(${record})
  _cukeel_findings(errors ${record} error)
  if(errors)
    return()
  endif()

  _cukeel_read_settings(${record} ${request})
  _cukeel_refuse_cross_compilers(refused ${record})
  if(refused)
    return()
  endif()
  _cukeel_detect_driver(driver)
  _cukeel_set(${record} driver ${driver})
  _cukeel_get(skip_host ${request} skip_host)
  _cukeel_solve(${record} "${skip_host}")
  _cukeel_adopt_findings(${record} ${driver})

  _cukeel_load(record)
  if(NOT record.toolkit OR NOT record.any_host)
    return()
  endif()
  if(NOT record.bound_by STREQUAL "")
    _cukeel_note_ignored_preference(${record})
  endif()
  _cukeel_remark_on_gpus(${record})
  _cukeel_get(cleans_environment ${request} cleans_environment)
  if(record.host AND NOT cleans_environment)
    _cukeel_report_environment_leaks(${record})
    _cukeel_check_flag_variables(${record} ${record.toolkit} "")
  endif()
endfunction()

function(_cukeel_remark_on_gpus record)
  _cukeel_load(record)
  if("native" IN_LIST record.requested_architectures)
    _cukeel_native_gpus(gpus ${record})
  endif()
  if(NOT record.architectures)
    return()
  endif()
  _cukeel_get(gpus ${record.driver} gpus)
  foreach(gpu IN LISTS gpus)
    _cukeel_code_for_gpu(code ${gpu} "${record.architectures}")
    if(code STREQUAL "")
      _cukeel_describe_architectures(built "${record.architectures}")
      _cukeel_change_setting_command(
        command "${record.architectures_origin}" "${record.architectures};${gpu}-real"
      )
      _cukeel_add_finding(
        ${record} warning no-kernel-image
        "This machine's GPU is sm_${gpu}, but ${record.architectures_origin} asks for ${built}."
        COMMAND "${command}"
      )
    endif()
  endforeach()
endfunction()
