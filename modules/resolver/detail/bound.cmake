# A build folder that already has a toolkit is bound to it.
_cukeel_use(cache findings support toolkit/locate toolkit/toolkit)

function(_cukeel_add_too_late record evidence)
  _cukeel_get(fix ${record} how_to_unbind)
  _cukeel_fresh_command(command)
  _cukeel_add_finding(
    ${record} error toolchain-changed "${evidence}"
    FIX "${fix}"
    COMMAND "${command}"
  )
endfunction()

# Gives the candidate that the build folder is bound to: nothing if it is free, and NONE if the
# toolkit is no longer what it was.
function(_cukeel_bound_candidate out record)
  set(${out} "" PARENT_SCOPE)
  _cukeel_recall_choice(kept compiler nvcc origin stamp version)
  _cukeel_enabled_language(enabled)
  _cukeel_pick(record any_host asked_by)
  set(nvcc "${kept.nvcc}")
  set(version "${kept.version}")
  set(origin "${kept.origin}")
  set(bound_by "this build folder")
  if(NOT enabled.compiler STREQUAL "" AND NOT enabled.compiler STREQUAL kept.compiler)
    set(nvcc "${enabled.compiler}")
    set(version "${enabled.version}")
    if(NOT record.asked_by OR origin STREQUAL "")
      set(origin "already enabled")
      set(bound_by "the CUDA language, which is already enabled,")
    endif()
    _cukeel_set(${record} enabled_compiler "${nvcc}")
  elseif(nvcc STREQUAL "" AND TARGET CUDA::cudart AND CUDAToolkit_NVCC_EXECUTABLE)
    set(nvcc "${CUDAToolkit_NVCC_EXECUTABLE}")
    set(version "${CUDAToolkit_VERSION}")
    set(origin "already found")
    set(bound_by "an earlier find_package(CUDAToolkit)")
  elseif(nvcc STREQUAL "")
    return()
  endif()
  set(how_to_unbind "To choose again, configure afresh and repeat your -D options.")
  if(origin MATCHES "^already " AND NOT record.asked_by)
    string(
      CONCAT how_to_unbind
      "Call cukeel_enable_cuda() before anything else enables or finds CUDA, or name the compiler "
      "with CMAKE_CUDA_COMPILER. Then configure afresh."
    )
  endif()
  _cukeel_set(${record} bound_by "${bound_by}" how_to_unbind "${how_to_unbind}")
  set(${out} NONE PARENT_SCOPE)

  set(before "This build folder was configured with CUDA ${version}")
  if(NOT EXISTS "${nvcc}")
    _cukeel_add_too_late(${record} "${before}, and its ${nvcc} is gone.")
    return()
  endif()
  _cukeel_identify_toolkit(toolkit "${nvcc}")
  _cukeel_locate_toolkit(${toolkit} "${record.any_host}")
  _cukeel_pick(toolkit located root version)
  if(toolkit.version AND NOT toolkit.version VERSION_EQUAL version)
    _cukeel_add_too_late(${record} "${before}, but ${nvcc} is now CUDA ${toolkit.version}.")
    return()
  elseif(kept.version AND toolkit.version AND NOT toolkit.version VERSION_EQUAL kept.version)
    set(both "CUDA ${kept.version} was chosen, but CUDA was then enabled with ${toolkit.version}")
    _cukeel_add_too_late(${record} "${both}: ${nvcc}")
    return()
  endif()

  if(toolkit.located AND kept.stamp)
    _cukeel_inspect_parts(${toolkit})
    _cukeel_findings(errors ${toolkit} error)
    if(NOT errors)
      _cukeel_toolkit_stamp(stamp ${toolkit})
      if(NOT stamp STREQUAL kept.stamp)
        _cukeel_add_too_late(${record} "${before}, but parts of ${toolkit.root} were replaced.")
        return()
      endif()
    endif()
  endif()
  _cukeel_new(candidate candidate toolkit ${toolkit} origin "${origin}")
  set(${out} ${candidate} PARENT_SCOPE)
endfunction()

# Notes the first preference of this shell, if it names another toolkit than the one that is kept.
function(_cukeel_note_ignored_preference record)
  _cukeel_pick(record any_host bound_by how_to_unbind toolkit.binary toolkit.version)
  if(record.bound_by STREQUAL "")
    return()
  endif()
  _cukeel_use(toolkit/candidates)
  foreach(step CUDA_HOME CUDA_PATH path environments)
    _cukeel_search(candidates nobody ${step})
    if(NOT candidates)
      continue()
    endif()
    list(GET candidates 0 candidate)
    _cukeel_load(candidate)
    _cukeel_locate_toolkit(${candidate.toolkit} ${record.any_host})
    _cukeel_get(preferred_binary ${candidate.toolkit} binary)
    if(NOT preferred_binary STREQUAL "" AND NOT preferred_binary STREQUAL record.toolkit.binary)
      _cukeel_describe_toolkit(preferred ${candidate.toolkit})
      _cukeel_fresh_command(command)
      _cukeel_add_finding(
        ${record} note choice-kept
        "${candidate.origin} leads to ${preferred}, but ${record.bound_by} keeps "
        "CUDA ${record.toolkit.version}. ${record.how_to_unbind}"
        COMMAND "${command}"
      )
    endif()
    return()
  endforeach()
endfunction()
