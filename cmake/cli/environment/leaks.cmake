# Takes other toolkits out of the environment. The user's unrelated entries stay.
include_guard(GLOBAL)

# Another release's stubs count too: they lack the functions that newer headers call.
function(_cukeel_holds_foreign_libraries out toolkit folder)
  string(REGEX REPLACE "/stubs/?$" "" folder "${folder}")
  _cukeel_release_of_libraries(release "${folder}")
  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  set(${out} ${foreign} PARENT_SCOPE)
endfunction()

# The driver's stubs belong to no toolkit, so those that ours lacks are kept when their folder goes.
# They get a folder of links, since their own may also hold stubs of the other release's libraries.
function(_cukeel_keep_driver_stubs toolkit folder)
  _cukeel_get(own_dirs ${toolkit} stub_dirs)
  _cukeel_user_cache_dir(cache)
  foreach(stub libcuda.so libnvidia-ml.so)
    _cukeel_find_in(own ${stub} ${own_dirs})
    if(cache AND own STREQUAL "" AND folder MATCHES "/stubs/?$" AND EXISTS "${folder}/${stub}")
      _cukeel_short_hash(key "${folder}/${stub}")
      set(view "${cache}/views-v1/${key}-driver")
      _cukeel_link_files("${view}" "${folder}" ${stub})
      _cukeel_place_on_path(LIBRARY_PATH LAST "${view}")
    endif()
  endforeach()
endfunction()

function(_cukeel_clean_flag_variables record)
  _cukeel_load(record)
  foreach(
    name
    CFLAGS
    CXXFLAGS
    CPPFLAGS
    CUDAFLAGS
    NVCCFLAGS
    NVCC_FLAGS
    LDFLAGS
  )
    _cukeel_new(refusals record cxx "${record.cxx}" any_host "${record.any_host}")
    _cukeel_without_foreign_flags(flags ${refusals} ${record.toolkit} ${name} "$ENV{${name}}")

    # CMake links the runtime by its path, whatever -L says. Other builds do not.
    string(REGEX MATCHALL "-L ?/[^][; ]+" options "${flags}")
    foreach(option IN LISTS options)
      string(REGEX REPLACE "^-L ?" "" folder "${option}")
      _cukeel_holds_foreign_libraries(foreign ${record.toolkit} "${folder}")
      if(foreign)
        string(REPLACE " ${option} " " " flags " ${flags} ")
        string(STRIP "${flags}" flags)
        _cukeel_search_shared_folder_last(LIBRARY_PATH "${folder}")
        _cukeel_keep_driver_stubs(${record.toolkit} "${folder}")
      endif()
    endforeach()

    _cukeel_findings(errors ${refusals} error)
    foreach(error IN LISTS errors)
      _cukeel_get(evidence ${error} evidence)
      if(evidence MATCHES "\n([^\n]*/include)$")
        _cukeel_search_shared_folder_last(C_INCLUDE_PATH "${CMAKE_MATCH_1}")
        _cukeel_search_shared_folder_last(CPLUS_INCLUDE_PATH "${CMAKE_MATCH_1}")
      endif()
    endforeach()
    string(STRIP "$ENV{${name}}" original)
    if(NOT flags STREQUAL original)
      _cukeel_change_variables("${flags}" ${name})
    endif()
  endforeach()
endfunction()

# A conda prefix holds much besides CUDA, so it goes behind the toolkit instead of away.
function(_cukeel_search_shared_folder_last name folder)
  if(IS_DIRECTORY "${folder}/../conda-meta")
    _cukeel_place_on_path(${name} LAST "${folder}")
  endif()
endfunction()

function(_cukeel_clean_loader_path record home)
  _cukeel_get(toolkit ${record} toolkit)
  set(rest "$ENV{LD_LIBRARY_PATH}")
  while(NOT rest STREQUAL "")
    _cukeel_take_field(folder rest ":")
    _cukeel_shadowing_release(release ${toolkit} "${folder}")
    if(release AND (IS_DIRECTORY "${folder}/../conda-meta" OR folder MATCHES "^/usr(/local)?/lib"))
      _cukeel_place_on_path(LD_LIBRARY_PATH FIRST "${home}/lib64")
    elseif(release OR (folder MATCHES "/stubs/?$" AND EXISTS "${folder}/libcuda.so"))
      _cukeel_place_on_path(LD_LIBRARY_PATH NOWHERE "${folder}")
    endif()
  endwhile()
endfunction()

function(_cukeel_drop_foreign_stubs toolkit)
  _cukeel_split_search_path(folders "$ENV{LIBRARY_PATH}")
  list(FILTER folders INCLUDE REGEX "/stubs/?$")
  foreach(folder IN LISTS folders)
    _cukeel_holds_foreign_libraries(foreign ${toolkit} "${folder}")
    if(foreign)
      _cukeel_place_on_path(LIBRARY_PATH NOWHERE "${folder}")
      _cukeel_keep_driver_stubs(${toolkit} "${folder}")
    endif()
  endforeach()
endfunction()

function(_cukeel_clean_leaks record home)
  _cukeel_guarded_variables(variables)
  _cukeel_track_variables(${variables})
  _cukeel_clean_environment(${record})
  _cukeel_get(toolkit ${record} toolkit)
  _cukeel_drop_foreign_stubs(${toolkit})
  _cukeel_clean_flag_variables(${record})
  _cukeel_clean_loader_path(${record} "${home}")
endfunction()
