# Sources with architectures of their own. Architectures are a property of a target, so each such
# group is an object library that is built like its owner.
include_guard(GLOBAL)

function(_cukeel_add_source_group owner)
  set(architectures "")
  set(sources "")
  foreach(word IN LISTS ARGN)
    _cukeel_architecture_words(words "${word}")
    _cukeel_take_field(first words ";")
    _cukeel_parse_architecture(architecture "${first}")
    _cukeel_parse_architecture_range(range "${first}")
    if(NOT sources AND (architecture OR range.lowest))
      list(APPEND architectures "${word}")
    else()
      list(APPEND sources "${word}")
    endif()
  endforeach()
  if(NOT architectures OR NOT sources)
    message(
      FATAL_ERROR
      "cukeel_add_library: SOURCES_FOR needs architectures and then sources, as in "
      "SOURCES_FOR 90a hopper.cu, but it has '${ARGN}'."
    )
  endif()

  string(REPLACE "+" "_up" suffix "${architectures}")
  string(MAKE_C_IDENTIFIER "${owner}_for_${suffix}" group)
  if(TARGET ${group})
    target_sources(${group} PRIVATE ${sources})
    return()
  endif()
  add_library(${group} OBJECT EXCLUDE_FROM_ALL ${sources})
  cukeel_set_architectures(${group} ${architectures})

  _cukeel_target_property(type ${owner} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    # An object library cannot hold another's objects, so it hands them to whatever links it.
    target_sources(${owner} INTERFACE "$<BUILD_INTERFACE:$<TARGET_OBJECTS:${group}>>")
    set_target_properties(${owner} PROPERTIES LINKER_LANGUAGE CUDA)
  endif()
  target_sources(${owner} PRIVATE "$<TARGET_OBJECTS:${group}>")

  # The owner's settings are complete only when the whole project has been read.
  cmake_language(
    EVAL CODE
      [[cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL]]
      " _cukeel_build_like ${owner} ${group})"
  )
endfunction()

function(_cukeel_build_like owner group)
  foreach(
    property
    IN
    ITEMS
      COMPILE_DEFINITIONS
      COMPILE_FEATURES
      COMPILE_FLAGS
      COMPILE_OPTIONS
      COMPILE_WARNING_AS_ERROR
      CUDA_COMPILER_LAUNCHER
      CUDA_SEPARABLE_COMPILATION
      CUDA_STANDARD
      CUDA_VISIBILITY_PRESET
      CXX_STANDARD
      INCLUDE_DIRECTORIES
      INTERPROCEDURAL_OPTIMIZATION
      LINK_LIBRARIES
      POSITION_INDEPENDENT_CODE
      VISIBILITY_INLINES_HIDDEN
  )
    _cukeel_target_property(value ${owner} ${property})
    if(NOT value STREQUAL "")
      set_property(TARGET ${group} PROPERTY ${property} "${value}")
    endif()
  endforeach()

  _cukeel_target_property(dependencies ${owner} MANUALLY_ADDED_DEPENDENCIES)
  if(dependencies)
    add_dependencies(${group} ${dependencies})
  endif()
  _cukeel_target_property(type ${owner} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    _cukeel_target_property(symbol ${owner} DEFINE_SYMBOL)
    if(symbol STREQUAL "")
      string(MAKE_C_IDENTIFIER "${owner}_EXPORTS" symbol)
    endif()
    target_compile_definitions(${group} PRIVATE ${symbol})
  endif()
endfunction()
