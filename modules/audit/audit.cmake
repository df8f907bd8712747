# Once all targets exist: refuse what another toolkit contributes, and guard the rest.
include_guard(GLOBAL)

# What a target passes on to those that link it, with all that it links in turn.
_cukeel_define_struct(
  usage
  uses_cuda
  folders # searched for libraries
  names # libraries linked by name
  standard # the highest that a compile feature asks for
)

function(_cukeel_schedule_audit record)
  _cukeel_memo_get(scheduled audit_record)
  if(NOT scheduled)
    _cukeel_memo_set(audit_record ${record})
    # Deferring twice puts the audit behind the project's own deferred calls.
    cmake_language(
      DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL cmake_language
      DEFER
      CALL _cukeel_audit
    )
  endif()
endfunction()

function(_cukeel_audit)
  _cukeel_memo_get(choice audit_record)
  _cukeel_load(choice)
  _cukeel_new(
    audit record
    toolkit ${choice.toolkit}
    any_host ${choice.any_host}
    cxx "${choice.cxx}"
    checked_flags "${choice.checked_flags}"
  )
  set(implicit_dirs "")

  _cukeel_all_directories(directories "${CMAKE_SOURCE_DIR}")
  foreach(directory IN LISTS directories)
    _cukeel_check_flag_variables(${audit} ${choice.toolkit} "${directory}")
    get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      _cukeel_target_property(type ${target} TYPE)
      if(type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$" OR target IN_LIST CUKEEL_SKIP_AUDIT)
        continue()
      endif()
      _cukeel_audit_usage(usage ${audit} ${target} "" "Target ${target}")
      _cukeel_audit_linked_names(${audit} ${target} ${usage})
      _cukeel_has_cuda_sources(compiles_cuda ${target})
      if(compiles_cuda)
        _cukeel_audit_cuda_settings(${audit} ${choice} ${target} ${usage})
      endif()
      _cukeel_guard_target(${choice} ${target} ${usage})
      _cukeel_target_variable(folders ${target} CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
      list(APPEND implicit_dirs ${folders})
      list(REMOVE_DUPLICATES implicit_dirs)
    endforeach()
  endforeach()
  _cukeel_install_guard(${choice} "${implicit_dirs}")

  _cukeel_stop_on_errors("cukeel's audit" ${audit})
  _cukeel_print_remarks("cukeel's audit" ${audit})
endfunction()

# Checks a target's own properties (`side` is empty) or those it passes on (`side` is INTERFACE_).
function(
  _cukeel_audit_usage
  out
  audit
  target
  side
  where
)
  _cukeel_new(usage usage)
  set(${out} ${usage} PARENT_SCOPE)
  if(side)
    _cukeel_memo_set(usage.${target} ${usage})
  endif()
  _cukeel_get(toolkit ${audit} toolkit)
  set(check ${audit} ${toolkit} "${where}")

  _cukeel_target_items(folders ${target} ${side}INCLUDE_DIRECTORIES)
  foreach(folder IN LISTS folders)
    _cukeel_check_include_dir(${check} -I "${folder}")
  endforeach()

  set(runtime_properties ${side}LINK_DIRECTORIES)
  set(flag_properties ${side}COMPILE_OPTIONS ${side}LINK_OPTIONS)
  set(link_properties ${side}LINK_LIBRARIES)
  _cukeel_target_property(imported ${target} IMPORTED)
  _cukeel_target_property(type ${target} TYPE)
  if(NOT side)
    list(APPEND runtime_properties BUILD_RPATH INSTALL_RPATH)
    list(APPEND flag_properties COMPILE_FLAGS LINK_FLAGS)
  elseif(imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
    _cukeel_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
    list(TRANSFORM configurations PREPEND IMPORTED_LOCATION_)
    list(APPEND link_properties IMPORTED_LOCATION ${configurations})
    _cukeel_check_imported_objects(${check} ${target})
  endif()

  _cukeel_target_property(skips_rpath ${target} SKIP_BUILD_RPATH)
  if(NOT CMAKE_SKIP_RPATH AND NOT skips_rpath)
    _cukeel_target_items(folders ${target} ${runtime_properties})
    foreach(folder IN LISTS folders)
      _cukeel_check_runtime_dir(${check} "${folder}")
    endforeach()
  endif()

  _cukeel_target_items(options ${target} ${flag_properties})
  list(TRANSFORM options REPLACE "^SHELL:" "")
  _cukeel_target_items(libraries ${target} ${link_properties})
  set(dependencies "")
  set(files "")
  foreach(library IN LISTS libraries)
    if(TARGET "${library}")
      list(APPEND dependencies ${library})
    elseif(library MATCHES "^/")
      list(APPEND files "${library}")
    elseif(library MATCHES "^-")
      list(APPEND options "${library}")
    else()
      list(APPEND options "-l${library}")
    endif()
  endforeach()
  list(JOIN options " " options)
  separate_arguments(words UNIX_COMMAND "${options}")
  list(APPEND words ${files})
  _cukeel_check_flags(linked ${check} "${words}")
  _cukeel_target_items(folders ${target} ${side}LINK_DIRECTORIES)
  list(APPEND folders ${linked.folders})
  set(names "${linked.names}")

  _cukeel_has_cuda_sources(uses_cuda ${target})
  if(target MATCHES "^CUDA::" OR "${names};${files}" MATCHES "(^|;|/lib)cu(da|blas|fft|rand|s[po])")
    set(uses_cuda TRUE)
  endif()
  _cukeel_target_items(features ${target} ${side}COMPILE_FEATURES)
  string(REGEX MATCHALL "cuda_std_[12][0-9]" standards "${features}")
  list(TRANSFORM standards REPLACE cuda_std_ "")

  foreach(name IN LISTS dependencies)
    _cukeel_memo_get(dependency usage.${name})
    if(NOT dependency)
      string(REGEX REPLACE ", through .*" "" first_user "${where}")
      _cukeel_audit_usage(dependency ${audit} ${name} INTERFACE_ "${first_user}, through ${name},")
    endif()
    _cukeel_load(dependency)
    list(APPEND folders ${dependency.folders})
    list(APPEND names ${dependency.names})
    list(APPEND standards ${dependency.standard})
    if(dependency.uses_cuda)
      set(uses_cuda TRUE)
    endif()
  endforeach()

  list(REMOVE_DUPLICATES folders)
  list(FILTER names INCLUDE REGEX "^(cu|nv|nccl|npp)")
  list(REMOVE_DUPLICATES names)
  list(SORT standards ORDER DESCENDING)
  _cukeel_take_field(standard standards ";")
  _cukeel_set(
    ${usage}
    uses_cuda ${uses_cuda} folders "${folders}" names "${names}" standard "${standard}"
  )
endfunction()

# Follows the linker's search for each CUDA library that is linked by name.
function(_cukeel_audit_linked_names audit target usage)
  _cukeel_load(usage)
  if(NOT usage.names)
    return()
  endif()
  _cukeel_get(toolkit ${audit} toolkit)
  _cukeel_paths_for_build(paths ${toolkit})
  _cukeel_target_variable(flags ${target} CMAKE_EXE_LINKER_FLAGS)
  _cukeel_target_variable(compiler_dirs ${target} CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  string(REGEX MATCHALL "-L */[^ ]+" folders "${flags}")
  list(TRANSFORM folders REPLACE "^-L *" "")
  set(linker_dirs /usr/local/lib64 /usr/local/lib)
  list(APPEND folders ${usage.folders} ${paths.library_dirs} ${compiler_dirs} ${linker_dirs})

  foreach(name IN LISTS usage.names)
    foreach(folder IN LISTS folders)
      _cukeel_glob(files "${folder}" "lib${name}.so" "lib${name}.a")
      if(files)
        list(GET files 0 file)
        if(NOT folder MATCHES "/stubs/?$")
          _cukeel_check_library_file(${audit} ${toolkit} "Target ${target}" "${file}")
        endif()
        break()
      endif()
    endforeach()
  endforeach()
endfunction()
