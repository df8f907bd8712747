# The folders that cukeel writes to.
_cukeel_use(os support)

# cukeel's corner of the build folder, or the temporary folder that the command made.
# Another script has no build folder, so it gets a corner of the cache.
function(_cukeel_work_dir out)
  _cukeel_memo_get(folder work_dir)
  _cukeel_user_cache_dir(cache)
  if(folder STREQUAL "" AND CMAKE_SCRIPT_MODE_FILE AND cache)
    string(SHA1 script "${CMAKE_SCRIPT_MODE_FILE}")
    set(folder "${cache}/scripts/${script}")
  elseif(folder STREQUAL "")
    set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/cukeel")
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

# Unlike file(MAKE_DIRECTORY), this does not stop CMake when it fails. Within the cache, a file that
# has taken a folder's place gives way.
function(_cukeel_try_make_directory folder)
  if(IS_DIRECTORY "${folder}")
    return()
  endif()
  _cukeel_user_cache_dir(cache)
  set(part "${folder}")
  while(cache AND NOT IS_DIRECTORY "${part}")
    cmake_path(GET part PARENT_PATH parent)
    string(FIND "${parent}/" "${cache}/" at)
    if(NOT at EQUAL 0)
      break()
    endif()
    file(REMOVE "${part}")
    set(part "${parent}")
  endwhile()
  execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" ERROR_QUIET)
endfunction()

# Within the cache, a folder or a link that has taken a file's place gives way too.
function(_cukeel_make_way_for_file path)
  if(IS_DIRECTORY "${path}" OR IS_SYMLINK "${path}")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E rm -rf -- "${path}"
      ERROR_QUIET
    )
  endif()
endfunction()

# Leaves a file's time alone unless its content changes, and never leaves it half written.
function(_cukeel_write_if_changed path content)
  set(current "")
  if(EXISTS "${path}")
    file(READ "${path}" current)
  endif()
  if(NOT current STREQUAL content)
    file(WRITE "${path}.new" "${content}")
    file(RENAME "${path}.new" "${path}")
  endif()
endfunction()
