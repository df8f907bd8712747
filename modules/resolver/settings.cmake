# Everything that the user, the project and the build folder ask for, each value with its origin.
include_guard(GLOBAL)

function(_cukeel_read_version record text)
  if(text STREQUAL "")
    return()
  endif()
  _cukeel_parse_version_range(conditions "${text}")
  _cukeel_set(${record} version_text "${text}" version_conditions "${conditions}")
  if(conditions STREQUAL "")
    _cukeel_add_finding(
      ${record} error invalid-setting
      "The CUDA VERSION '${text}' is neither a version nor a range."
      FIX "Write it like 12, 12.4, 12.4... or 12.4...<14."
    )
  endif()
endfunction()

function(_cukeel_read_standard record requested)
  set(standard "")
  set(STANDARD "${requested}")
  # CMake's own flag for the dialect would silently beat one among the user's.
  set(flags "$ENV{CUDAFLAGS}")
  if(DEFINED CMAKE_CUDA_FLAGS)
    set(flags "${CMAKE_CUDA_FLAGS}")
  endif()
  string(REGEX MATCH "^.* --?std[= ](c\\+\\+[12][0-9])" _ " ${flags}")
  set(-std "${CMAKE_MATCH_1}")

  foreach(origin STANDARD CMAKE_CUDA_STANDARD -std)
    _cukeel_unwrap(value "${${origin}}")
    string(TOLOWER "${value}" value)
    if(value MATCHES "^(c\\+\\+|gnu\\+\\+|cxx)?(11|14|17|2[0369])$")
      if(NOT standard GREATER CMAKE_MATCH_2)
        set(standard ${CMAKE_MATCH_2})
      endif()
    elseif(NOT value STREQUAL "")
      _cukeel_add_finding(
        ${record} error invalid-setting
        "${origin} is '${value}', which is not a C++ standard that cukeel supports."
        FIX "Write 11, 14, 17, 20 or a later one."
      )
    endif()
  endforeach()
  if(standard STREQUAL "")
    set(standard 17)
    _cukeel_set(${record} standard_is_default TRUE)
  endif()
  _cukeel_set(${record} standard ${standard})
endfunction()

function(_cukeel_architectures_from_environment out_text out_origin)
  foreach(origin $CUDAARCHS $TORCH_CUDA_ARCH_LIST "")
    _cukeel_setting(text "${origin}")
    if(NOT text STREQUAL "" OR origin STREQUAL "")
      set(${out_text} "${text}" PARENT_SCOPE)
      set(${out_origin} "${origin}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# CMAKE_CUDA_ARCHITECTURES may hold a default that cukeel or CMake wrote. The cache entry's help
# text tells, because -D replaces it.
function(_cukeel_architectures_are_a_default out record)
  _cukeel_recall_choice(kept)
  _cukeel_load(record)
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
  _cukeel_load(request)
  _cukeel_recall_choice(kept)
  _cukeel_setting(variable CMAKE_CUDA_ARCHITECTURES)
  _cukeel_architectures_are_a_default(is_default ${record})
  _cukeel_architectures_from_environment(environment environment_origin)

  # Below a directory that has enabled CUDA, the variable holds what cukeel made of the setting.
  set(outer.architectures_origin native)
  if(_cukeel_record)
    set(outer ${_cukeel_record})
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
    set(text "${environment}")
    set(origin "${environment_origin}")
    if(NOT kept.nvcc STREQUAL "")
      set(text "${kept.architectures_text}")
      set(origin "${kept.architectures_origin}")
      string(STRIP "${environment}" environment)
      string(STRIP "${text}" text)
      if(NOT environment STREQUAL "" AND NOT environment STREQUAL text)
        _cukeel_add_finding(
          ${record} note choice-kept
          "${environment_origin} is now '${environment}', but a build folder reads it only once. "
          "-DCMAKE_CUDA_ARCHITECTURES changes the architectures."
        )
      endif()
    endif()
    if(NOT origin STREQUAL "$CUDAARCHS" AND NOT "${TORCH_CUDA_ARCH_LIST}" STREQUAL "")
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

function(_cukeel_read_settings record request)
  _cukeel_load(request)
  _cukeel_read_version(${record} "${request.version}")
  _cukeel_read_standard(${record} "${request.standard}")
  _cukeel_parse_components(components ${record} "${request.components}")
  if(request.match_torch)
    _cukeel_detect_torch(${record})
  endif()

  set(flags_origin CMAKE_CUDA_FLAGS)
  if(NOT DEFINED CMAKE_CUDA_FLAGS)
    set(flags_origin $CUDAFLAGS)
  endif()
  _cukeel_setting(flags ${flags_origin})
  _cukeel_cxx_compiler(cxx)
  _cukeel_set(
    ${record}
    components "${components}" cxx "${cxx}" cuda_flags "${flags}" cuda_flags_origin ${flags_origin}
  )

  _cukeel_read_host_demands(${record} ${request})
  _cukeel_get(demanded_host ${record} demanded_host)
  _cukeel_any_working_host(any_host ${cxx} ${demanded_host})
  _cukeel_set(${record} any_host "${any_host}")
  if(cxx)
    _cukeel_load(cxx)
  endif()
  if(NOT any_host OR (cxx AND NOT cxx.problem STREQUAL "" AND NOT CMAKE_CXX_COMPILER_LOADED))
    _cukeel_cxx_origin(origin)
    _cukeel_blame_broken_host(${record} "${cxx}" ${origin})
  elseif(NOT cxx AND NOT "$ENV{CXX}" STREQUAL "")
    _cukeel_read_program(program ${record} host-compiler-missing $CXX "$ENV{CXX}")
  endif()
  if(cxx AND NOT cxx.problem STREQUAL "")
    _cukeel_set(${record} cxx "")
  endif()

  _cukeel_read_toolkit_demands(${record} ${request})
  _cukeel_get(arguments ${record} nvcc_arguments)
  if(arguments STREQUAL "")
    set(arguments "${CMAKE_CUDA_COMPILER_ARG1}")
  endif()
  string(STRIP "${arguments} ${flags}" flags)
  _cukeel_set(${record} cuda_flags "${flags}")
  _cukeel_read_architectures(${record} ${request})
endfunction()
