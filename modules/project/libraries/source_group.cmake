# Sources with architectures of their own. Architectures are a property of a target, so each such
# group is an object library that is built like its owner, whose _CUKEEL_GROUPS lists it.
_cukeel_use(architectures/parse cache project/libraries/architectures project/targets support)

function(_cukeel_add_source_group owner record)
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
  _cukeel_give_architectures(${group} ${record} "${architectures}")

  _cukeel_target_property(type ${owner} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    # An object library cannot hold another's objects, so it hands them to whatever links it.
    target_sources(${owner} INTERFACE "$<BUILD_INTERFACE:$<TARGET_OBJECTS:${group}>>")
    _cukeel_target_property(own_sources ${owner} SOURCES)
    if(own_sources STREQUAL "")
      # Without an object of its own it would be installed as nothing.
      _cukeel_work_dir(work)
      _cukeel_write_if_changed("${work}/empty.cpp" "\n")
      target_sources(${owner} PRIVATE "${work}/empty.cpp")
    endif()
    set_target_properties(${owner} PROPERTIES LINKER_LANGUAGE CUDA)
  endif()
  target_sources(${owner} PRIVATE "$<TARGET_OBJECTS:${group}>")
  set_property(TARGET ${owner} APPEND PROPERTY _CUKEEL_GROUPS ${group})
endfunction()

# Gives every property that bears on how a source is compiled, but for its architectures.
function(_cukeel_compile_properties out)
  set(
    properties
    COMPILE_DEFINITIONS
    COMPILE_FEATURES
    COMPILE_FLAGS
    COMPILE_OPTIONS
    COMPILE_WARNING_AS_ERROR
    CUDA_RUNTIME_LIBRARY
    CUDA_SEPARABLE_COMPILATION
    DISABLE_PRECOMPILE_HEADERS
    EXPORT_COMPILE_COMMANDS
    FOLDER
    INCLUDE_DIRECTORIES
    INTERPROCEDURAL_OPTIMIZATION
    JOB_POOL_COMPILE
    LINK_LIBRARIES
    NO_SYSTEM_FROM_IMPORTED
    POSITION_INDEPENDENT_CODE
    PRECOMPILE_HEADERS
    RULE_LAUNCH_COMPILE
    UNITY_BUILD
    VISIBILITY_INLINES_HIDDEN
  )
  foreach(language C CXX CUDA)
    set(names STANDARD STANDARD_REQUIRED EXTENSIONS VISIBILITY_PRESET COMPILER_LAUNCHER CLANG_TIDY)
    list(TRANSFORM names PREPEND ${language}_)
    list(APPEND properties ${names})
  endforeach()
  _cukeel_configuration_suffixes(suffixes)
  foreach(suffix IN LISTS suffixes)
    list(APPEND properties INTERPROCEDURAL_OPTIMIZATION${suffix} MAP_IMPORTED_CONFIG${suffix})
  endforeach()
  set(${out} "${properties}" PARENT_SCOPE)
endfunction()

function(_cukeel_build_like owner group)
  _cukeel_compile_properties(properties)
  # An expression may read a property of the project's own from the target that it is built for.
  _cukeel_gather_values(text ${owner} COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
  string(REGEX MATCHALL "[$]<TARGET_PROPERTY:[A-Za-z0-9_]+>" read "${text}")
  list(TRANSFORM read REPLACE "^.*:(.*)>$" "\\1")
  list(FILTER read EXCLUDE REGEX "^(NAME|TYPE|SOURCES|.*_DIR|CUDA_ARCHITECTURES)$")
  foreach(property IN LISTS properties read)
    get_property(_is_set TARGET ${owner} PROPERTY ${property} SET)
    _cukeel_target_property(value ${owner} ${property})
    if(_is_set)
      set_property(TARGET ${group} PROPERTY ${property} "${value}")
    else()
      set_property(TARGET ${group} PROPERTY ${property})
    endif()
  endforeach()

  # A header among the sources may have to be generated first.
  _cukeel_target_property(headers ${owner} SOURCES)
  list(FILTER headers INCLUDE REGEX "^[^<>]*\\.(h|hh|hpp|hxx|cuh|inc|inl)$")
  set_property(TARGET ${group} APPEND PROPERTY SOURCES ${headers})
  _cukeel_target_property(dependencies ${owner} MANUALLY_ADDED_DEPENDENCIES)
  if(dependencies)
    add_dependencies(${group} ${dependencies})
  endif()
  _cukeel_target_property(type ${owner} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    get_target_property(symbol ${owner} DEFINE_SYMBOL)
    if(symbol STREQUAL "symbol-NOTFOUND")
      string(MAKE_C_IDENTIFIER "${owner}_EXPORTS" symbol)
    endif()
    set_property(TARGET ${group} APPEND PROPERTY COMPILE_DEFINITIONS ${symbol})
  endif()
endfunction()

# The device link keeps only the architectures that it is told of, which are the owner's.
function(_cukeel_device_link_groups owner groups)
  _cukeel_gather(entries "${groups}" CUDA_ARCHITECTURES)
  list(FILTER entries EXCLUDE REGEX "-virtual$")
  list(
    TRANSFORM entries
    REPLACE "^([0-9]+[af]?).*$" "$<DEVICE_LINK:--generate-code=arch=compute_\\1$<COMMA>code=sm_\\1>"
  )
  set_property(TARGET ${owner} APPEND PROPERTY LINK_OPTIONS ${entries})
  set_property(TARGET ${owner} APPEND PROPERTY INTERFACE_LINK_OPTIONS ${entries})
endfunction()
