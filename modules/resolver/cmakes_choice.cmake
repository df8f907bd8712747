# Where the choice is left to CMake, a record describes it afterwards. Nothing in it is judged.
_cukeel_use(
  architectures/expand cache cxx/identify cxx/search machine/driver os
  resolver/architecture_settings resolver/settings support toolkit/components toolkit/locate
  toolkit/toolkit
)

# What can be told of a toolkit that cukeel cannot question, such as one for another system.
function(_cukeel_toolkit_from_cmake out)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" release "${CMAKE_CUDA_COMPILER_TOOLKIT_VERSION}")
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES_ALL REPLACE "-.*" "" OUTPUT_VARIABLE architectures)
  list(GET architectures 0 default_architecture)
  set(library_dirs "${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES}")
  list(FILTER library_dirs EXCLUDE REGEX "/stubs$")
  _cukeel_new(
    toolkit toolkit
    version "${CMAKE_CUDA_COMPILER_TOOLKIT_VERSION}"
    nvcc "${CMAKE_CUDA_COMPILER}"
    root "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}"
    include_dirs "${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}"
    standards "11;14;17;20"
  )
  _cukeel_store(${toolkit} release library_dirs architectures default_architecture)
  set(${out} ${toolkit} PARENT_SCOPE)
endfunction()

# Fills in the toolkit and the compilers, once CUDA is enabled.
function(_cukeel_describe_cmakes_choice record)
  _cukeel_enabled_language(enabled)
  _cukeel_which(host_path "${enabled.host}")
  _cukeel_identify_host(host "${host_path}")
  _cukeel_cxx_compiler(cxx)
  _cukeel_any_working_host(any_host ${host} ${cxx})
  _cukeel_identify_toolkit(toolkit "${enabled.compiler}")
  _cukeel_locate_toolkit(${toolkit} "${any_host}")
  _cukeel_get(located ${toolkit} located)
  if(located)
    _cukeel_inspect_parts(${toolkit})
  else()
    _cukeel_toolkit_from_cmake(toolkit)
  endif()
  _cukeel_detect_driver(driver)
  _cukeel_store(${record} toolkit host any_host cxx driver)
  _cukeel_set(${record} is_cmakes_choice TRUE toolkit_origin "left to CMake")
  _cukeel_set(${record} enabled_compiler "${enabled.compiler}")
  _cukeel_read_flags(${record})
  _cukeel_get(standard ${record} request.standard)
  _cukeel_read_standard(${record} "${standard}")
endfunction()

# Gives a project the architectures and components that it has asked for, as far as they exist.
function(_cukeel_serve_request_unjudged record mode)
  _cukeel_get(request ${record} request)
  _cukeel_read_architectures(${record} ${request})
  _cukeel_load(record request)
  if(mode STREQUAL "off" AND record.architectures_origin STREQUAL "native")
    _cukeel_get(record.requested_architectures ${record.toolkit} default_architecture)
  endif()
  _cukeel_expand_architectures(
    architectures ${record.toolkit} ${record.driver} "${record.requested_architectures}"
  )

  _cukeel_parse_components(components ${record} "${request.components}")
  _cukeel_new(candidate candidate toolkit ${record.toolkit})
  foreach(component IN LISTS components)
    _cukeel_check_component(${candidate} ${component} "${record.any_host}")
  endforeach()
  _cukeel_copy(${record} ${candidate} libraries)
  _cukeel_set(${record} architectures "${architectures}" components "${components}")
endfunction()
