# One pass over the project, which gathers what the audit judges. Its loops run for every target, so
# they call as little as they can.
_cukeel_use(project/link_graph project/targets support)

_cukeel_define_struct(
  survey
  directories # those that cukeel may change
  targets # theirs that compile something
  programs # those of them that are linked: executables and shared libraries
  cuda_targets # those of them with CUDA sources
  peers # `targets` again, in sets of peers
  cuda_peers # the same for `cuda_targets`
  examples # the first of each set in `peers`
  built # what the default build compiles, and a parent's targets that link any of the above
  linked # the targets and aliases that those link, directly or not
  unknown # what they link that is no target, or one that only a subdirectory can see
  shared_cuda_users # targets that load one of the toolkit's shared libraries
  cuda_settings # the distinct ways in which the built CUDA targets are set up
  findings
  name_users # targets that link one of its libraries by name
)

# Peers agree in the properties below, and in whether they have a .cu file, so the audit asks the
# first for them all. Each item of the result is one set of peers, with blanks between their names.
function(_cukeel_sort_into_peers out directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets ${CUKEEL_SKIP_AUDIT})
  get_property(_launchers GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(TRANSFORM _launchers APPEND _COMPILER_LAUNCHER)
  _cukeel_property_reader(
    reader TYPE EXCLUDE_FROM_ALL JOB_POOL_COMPILE ${_launchers} RULE_LAUNCH_COMPILE RULE_LAUNCH_LINK
    CUDA_ARCHITECTURES CUDA_PTX_COMPILATION CUDA_STANDARD CXX_STANDARD COMPILE_FEATURES
    COMPILE_OPTIONS COMPILE_FLAGS
  )
  set(keys "")
  set(
    loop
    [=[foreach(target IN LISTS targets)
      @reader@
      get_target_property(sources ${target} SOURCES)
      string(REGEX MATCH "\\.cu[;>]" has_cu "${sources};")
      string(SHA1 key "@reader.values@${has_cu}")
      if(NOT DEFINED ${key})
        list(APPEND keys ${key})
      endif()
      string(APPEND ${key} " ${target}")
    endforeach()]=]
  )
  string(CONFIGURE "${loop}" loop @ONLY)
  cmake_language(EVAL CODE "${loop}")
  set(sets "")
  foreach(key IN LISTS keys)
    string(STRIP "${${key}}" peers)
    list(APPEND sets "${peers}")
  endforeach()
  set(${out} "${sets}" PARENT_SCOPE)
endfunction()

# Adds the targets that compile something. With `has_cuda`, it looks for those with CUDA sources.
function(_cukeel_survey_directory survey directory has_cuda)
  _cukeel_sort_into_peers(sets "${directory}")
  set(is_excluded FALSE)
  while(directory AND NOT is_excluded)
    get_directory_property(is_excluded DIRECTORY "${directory}" EXCLUDE_FROM_ALL)
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
  endwhile()

  foreach(peers IN LISTS sets)
    _cukeel_unpack_peers(targets first "${peers}")
    get_target_property(type ${first} TYPE)
    get_target_property(excluded ${first} EXCLUDE_FROM_ALL)
    if(type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$")
      continue()
    elseif(NOT type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
      _cukeel_append(${survey} programs ${targets})
    endif()
    _cukeel_append(${survey} peers "${peers}")
    _cukeel_append(${survey} examples ${first})
    _cukeel_append(${survey} targets ${targets})
    if(excluded STREQUAL "excluded-NOTFOUND")
      set(excluded "${is_excluded}")
    endif()
    if(NOT excluded)
      _cukeel_append(${survey} built ${targets})
    endif()

    get_target_property(sources ${first} SOURCES)
    if(NOT has_cuda)
      continue()
    elseif(NOT "${sources};" MATCHES "\\.cu[;>]")
      _cukeel_with_cuda_sources(targets ${targets})
      list(JOIN targets " " peers)
    endif()
    _cukeel_append(${survey} cuda_targets ${targets})
    _cukeel_append(${survey} cuda_peers ${peers})
  endforeach()
endfunction()

function(_cukeel_survey out roots)
  _cukeel_all_directories(own ${roots})
  list(REMOVE_DUPLICATES own)
  _cukeel_new(survey survey directories "${own}")
  set(${out} ${survey} PARENT_SCOPE)

  foreach(directory IN LISTS own)
    get_directory_property(has_cuda DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER_LOADED)
    _cukeel_survey_directory(${survey} "${directory}" "${has_cuda}")
  endforeach()

  _cukeel_all_directories(parents "${CMAKE_SOURCE_DIR}")
  list(REMOVE_ITEM parents ${own})
  _cukeel_new(of_parents survey)
  foreach(directory IN LISTS parents)
    _cukeel_survey_directory(${of_parents} "${directory}" FALSE)
  endforeach()
  _cukeel_get(theirs ${of_parents} built)
  if(theirs)
    _cukeel_load(survey)
    _cukeel_link_graph(graph certain "${theirs};${survey.targets}")
    _cukeel_users_of(users ${graph} "${survey.cuda_targets}")
    _cukeel_append(${survey} built ${users})
  endif()
  _cukeel_follow_links(${survey})
endfunction()

# Sets `linked`, and adds to `built` the excluded targets that are built because they are linked.
function(_cukeel_follow_links survey)
  _cukeel_get(built ${survey} built)
  list(REMOVE_DUPLICATES built)
  _cukeel_gather(items "${built}" LINK_LIBRARIES)

  set(linked "")
  while(NOT items STREQUAL "")
    set(new "")
    foreach(item IN LISTS items)
      if(TARGET "${item}")
        list(APPEND new ${item})
      else()
        _cukeel_append(${survey} unknown "${item}")
      endif()
    endforeach()
    list(APPEND linked ${new})
    _cukeel_gather(items "${new}" INTERFACE_LINK_LIBRARIES)

    list(REMOVE_ITEM new ${built})
    foreach(item IN LISTS new)
      _cukeel_target_to_build(target ${item})
      if(target AND NOT target IN_LIST built)
        list(APPEND built ${target})
        _cukeel_gather(more ${target} LINK_LIBRARIES)
        list(APPEND items ${more})
      endif()
    endforeach()
    list(REMOVE_DUPLICATES items)
    list(REMOVE_ITEM items ${linked})
  endwhile()
  _cukeel_set(${survey} built "${built}" linked "${linked}")
endfunction()

# Gives the target that is compiled when `name` is linked, or the empty string.
function(_cukeel_target_to_build out name)
  get_target_property(imported ${name} IMPORTED)
  get_target_property(type ${name} TYPE)
  get_target_property(target ${name} NAME)
  if(imported OR type STREQUAL "INTERFACE_LIBRARY" OR target IN_LIST CUKEEL_SKIP_AUDIT)
    set(target "")
  endif()
  set(${out} "${target}" PARENT_SCOPE)
endfunction()
