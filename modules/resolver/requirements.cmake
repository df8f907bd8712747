# What a request asks of a toolkit, and what a project may ask of it later.
_cukeel_use(findings machine/installers support toolkit/release)

function(_cukeel_check_torch candidate record toolkit)
  _cukeel_pick(record torch_cuda torch_version)
  _cukeel_pick(toolkit release)
  if(record.torch_cuda STREQUAL "" OR record.torch_cuda VERSION_EQUAL toolkit.release)
    return()
  endif()
  string(REGEX MATCH "^[0-9]+" torch_major ${record.torch_cuda})
  _cukeel_is_foreign_release(other_major ${toolkit} ${torch_major})
  set(severity warning)
  if(other_major)
    set(severity error)
  endif()
  _cukeel_toolkit_remedy(remedy ${record.torch_cuda})
  _cukeel_add_finding(
    ${candidate} ${severity} torch-cuda-mismatch
    "torch ${record.torch_version} is built for CUDA ${record.torch_cuda}, not ${toolkit.release}."
    REMEDY ${remedy}
  )
endfunction()

function(_cukeel_check_dialect owner toolkit standard)
  _cukeel_pick(toolkit release standards)
  if(NOT standard IN_LIST toolkit.standards)
    list(GET toolkit.standards -1 newest)
    # Only advice is taken from these.
    set(first_with_20 12.0)
    set(first_with_23 13.3)
    set(first "${first_with_${standard}}")
    set(advice "")
    if(first)
      set(advice " That needs CUDA ${first} or newer.")
    endif()
    _cukeel_toolkit_remedy(remedy "${first}")
    _cukeel_add_finding(
      ${owner} error dialect-too-new
      "CUDA ${toolkit.release} supports dialects up to C++${newest}, not C++${standard}.${advice}"
      REMEDY ${remedy}
    )
  endif()
endfunction()
