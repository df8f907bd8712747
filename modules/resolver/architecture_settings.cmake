# Which of the settings that name architectures counts.
_cukeel_use(architectures/parse cache cuda/nvcc findings support toolkit/locate)

# CMAKE_CUDA_ARCHITECTURES may hold a default that cukeel or CMake wrote. The cache entry's help
# text tells, because -D replaces it.
function(_cukeel_architectures_are_a_default out record)
  _cukeel_recall_choice(kept written_architectures)
  _cukeel_pick(record enabled_compiler)
  get_property(_help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  set(default "")
  if("${_help}" MATCHES "^Chosen by cukeel")
    set(default "${kept.written_architectures}")
  elseif("${_help}" STREQUAL "CUDA architectures" AND record.enabled_compiler)
    _cukeel_identify_toolkit(toolkit "${record.enabled_compiler}")
    _cukeel_get(default ${toolkit} default_architecture)
  endif()
  set(${out} FALSE PARENT_SCOPE)
  if(
    CMAKE_CUDA_ARCHITECTURES STREQUAL default
    AND default STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}"
  )
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(_cukeel_read_architectures record request)
  _cukeel_pick(record cuda_flags cuda_flags_origin)
  _cukeel_load(request)
  _cukeel_recall_choice(kept architectures_origin architectures_text nvcc)
  _cukeel_setting(variable CMAKE_CUDA_ARCHITECTURES)
  _cukeel_architectures_are_a_default(is_default ${record})
  _cukeel_first_setting(environment $CUDAARCHS $TORCH_CUDA_ARCH_LIST)
  _cukeel_architectures_in_flags(
    in_flags "$ENV{NVCC_PREPEND_FLAGS} ${record.cuda_flags} $ENV{NVCC_APPEND_FLAGS}"
  )
  set(flags_origin ${record.cuda_flags_origin})
  foreach(name NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS)
    if("$ENV{${name}}" MATCHES "arch|code")
      set(flags_origin $${name})
    endif()
  endforeach()

  # Below a directory that has enabled CUDA, the variable holds what cukeel made of the setting.
  set(outer.architectures_origin native)
  if(request.outer)
    set(outer ${request.outer})
    _cukeel_load(outer)
    if(variable STREQUAL outer.architectures)
      set(is_default TRUE)
    endif()
  endif()

  if(NOT request.architectures_option STREQUAL "")
    set(text "${request.architectures_option}")
    set(origin --arch)
  elseif(NOT variable STREQUAL "" AND NOT is_default)
    set(text "${variable}")
    set(origin CMAKE_CUDA_ARCHITECTURES)
  elseif(NOT outer.architectures_origin STREQUAL "native")
    set(text "${outer.architectures_text}")
    set(origin "${outer.architectures_origin}")
  else()
    set(text "${environment.value}")
    set(origin "${environment.origin}")
    if(NOT kept.nvcc STREQUAL "")
      set(text "${kept.architectures_text}")
      set(origin "${kept.architectures_origin}")
      string(STRIP "${environment.value}" environment)
      string(STRIP "${text}" text)
      if(NOT environment STREQUAL "" AND NOT environment STREQUAL text)
        _cukeel_add_finding(
          ${record} note choice-kept
          "${environment.origin} is now '${environment}', but a build folder reads it only once. "
          "-DCMAKE_CUDA_ARCHITECTURES changes the architectures."
        )
      endif()
    endif()
    if(NOT origin STREQUAL "$CUDAARCHS" AND in_flags)
      set(text "${in_flags}")
      set(origin ${flags_origin})
    elseif(NOT origin STREQUAL "$CUDAARCHS" AND NOT "${TORCH_CUDA_ARCH_LIST}" STREQUAL "")
      set(text "${TORCH_CUDA_ARCH_LIST}")
      set(origin TORCH_CUDA_ARCH_LIST)
    elseif(text STREQUAL "" AND NOT request.architectures STREQUAL "")
      set(text "${request.architectures}")
      set(origin "the project's ARCHITECTURES")
    elseif(text STREQUAL "")
      set(text native)
      set(origin native)
    endif()
  endif()

  _cukeel_parse_architectures(parsed ${record} "${origin}" "${text}")
  _cukeel_set(
    ${record}
    architectures_text "${text}"
    architectures_origin "${origin}"
    requested_architectures "${parsed}"
  )
endfunction()
