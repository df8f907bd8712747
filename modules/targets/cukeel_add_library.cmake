#[[
cukeel_add_library(<name> [STATIC | SHARED | OBJECT] [SOURCES <source>...]
                   [ARCHITECTURES <architecture or range>...]
                   [SOURCES_FOR <architectures> <source>...]...)

Adds a position-independent library that links the CUDA runtime and passes it on, so that a consumer
needs only C++, before and after install(EXPORT). The default type follows BUILD_SHARED_LIBS, and
the runtime follows CMAKE_CUDA_RUNTIME_LIBRARY.

  ARCHITECTURES  Those of the whole target, as for cukeel_set_architectures().
  SOURCES_FOR    Sources with architectures of their own, given as one argument. They get the
                 target's include folders, definitions, options and libraries.

  cukeel_add_library(ops SOURCES dispatch.cu SOURCES_FOR 90a wgmma.cu SOURCES_FOR 80+ async.cu)
#]]
include_guard(GLOBAL)

function(cukeel_add_library name)
  if(NOT _cukeel_record OR NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "cukeel_add_library: call cukeel_enable_cuda() first, here or in a parent.")
  endif()
  set(types STATIC SHARED OBJECT)
  set(keywords SOURCES ARCHITECTURES SOURCES_FOR)
  cmake_parse_arguments(PARSE_ARGV 1 arg "${types}" "" "${keywords}")
  # A list of sources would swallow a mistyped keyword.
  foreach(word IN LISTS arg_SOURCES arg_SOURCES_FOR)
    if(word MATCHES "^[A-Z][A-Z_]+$")
      _cukeel_parse_architecture(architecture ${word})
      if(NOT architecture)
        list(APPEND arg_UNPARSED_ARGUMENTS ${word})
      endif()
    endif()
  endforeach()
  _cukeel_reject_bad_arguments(cukeel_add_library ${types} ${keywords})

  set(type "")
  foreach(candidate IN LISTS types)
    if(arg_${candidate})
      list(APPEND type ${candidate})
    endif()
  endforeach()
  if(type MATCHES ";")
    list(JOIN type " and " both)
    message(FATAL_ERROR "cukeel_add_library: ${name} cannot be both ${both}.")
  endif()
  if(NOT DEFINED arg_SOURCES AND NOT DEFINED arg_SOURCES_FOR)
    message(FATAL_ERROR "cukeel_add_library: ${name} needs SOURCES.")
  endif()

  add_library(${name} ${type} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  _cukeel_link_runtime(${name})
  _cukeel_export_release(${name})
  if(DEFINED arg_ARCHITECTURES)
    cukeel_set_architectures(${name} ${arg_ARCHITECTURES})
  endif()

  # cmake_parse_arguments runs the values of a repeated keyword together, so these are cut here.
  set(group "")
  set(in_group FALSE)
  foreach(word IN LISTS ARGN ITEMS SOURCES)
    if(word IN_LIST keywords OR word IN_LIST types)
      if(in_group)
        _cukeel_add_source_group(${name} ${group})
      endif()
      set(group "")
      string(COMPARE EQUAL "${word}" SOURCES_FOR in_group)
    else()
      list(APPEND group "${word}")
    endif()
  endforeach()
endfunction()

function(_cukeel_link_runtime target)
  _cukeel_get(toolkit ${_cukeel_record} toolkit)
  _cukeel_get(folders ${toolkit} library_dirs)
  string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" kind)
  if(kind STREQUAL "NONE")
    return()
  elseif(kind STREQUAL "SHARED")
    set(runtime CUDA::cudart)
    _cukeel_find_shared_library(files cudart ${folders})
  else()
    set(runtime CUDA::cudart_static)
    _cukeel_find_in(files libcudart_static.a ${folders})
    list(APPEND files rt pthread dl)
  endif()
  target_link_libraries(${target} PUBLIC "$<BUILD_INTERFACE:${runtime}>")

  # Once installed: the importing project's runtime if it has one, else the one built against.
  set(has_own "$<TARGET_EXISTS:${runtime}>")
  target_link_libraries(${target} INTERFACE "$<INSTALL_INTERFACE:$<${has_own}:${runtime}>>")
  _cukeel_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "SHARED_LIBRARY")
    foreach(file IN LISTS files)
      target_link_libraries(${target} INTERFACE "$<INSTALL_INTERFACE:$<$<NOT:${has_own}>:${file}>>")
    endforeach()
  endif()
endfunction()

# For the audit of a project that imports the target.
function(_cukeel_export_release target)
  _cukeel_get(toolkit ${_cukeel_record} toolkit)
  _cukeel_get(release ${toolkit} release)
  set_target_properties(${target} PROPERTIES CUKEEL_CUDA_RELEASE ${release})
  set_property(TARGET ${target} APPEND PROPERTY EXPORT_PROPERTIES CUKEEL_CUDA_RELEASE)
endfunction()
