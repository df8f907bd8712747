#[[
The list of files that cukeel leaves in what it installs, by which damage is noticed later. A line
of cukeel-files has a size, a hash and a path. An installation without the list is taken as it is.
#]]
_cukeel_use(findings os toolkit/packages)

function(_cukeel_take_inventory folder)
  string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${folder}")
  file(GLOB_RECURSE paths RELATIVE "${folder}" "${pattern}/*")
  list(FILTER paths EXCLUDE REGEX "^conda-meta/history$|[^ -~]")
  set(lines "")
  foreach(path IN LISTS paths)
    if(EXISTS "${folder}/${path}" AND NOT IS_DIRECTORY "${folder}/${path}")
      file(SIZE "${folder}/${path}" size)
      set(hash -)
      if(NOT IS_SYMLINK "${folder}/${path}")
        file(SHA1 "${folder}/${path}" hash)
      endif()
      string(APPEND lines "${size} ${hash} ${path}\n")
    endif()
  endforeach()
  file(WRITE "${folder}/cukeel-files" "${lines}")
endfunction()

# Gives the first file that is gone or changed, or the empty string. `depth` is SIZES or CONTENTS.
function(_cukeel_find_damage out folder depth)
  set(${out} "" PARENT_SCOPE)
  set(lines "")
  if(EXISTS "${folder}/cukeel-files")
    file(STRINGS "${folder}/cukeel-files" lines)
  endif()
  foreach(line IN LISTS lines)
    set(path "${folder}/cukeel-files")
    if(line MATCHES "^([0-9]+) ([^ ]+) (.+)$")
      set(path "${folder}/${CMAKE_MATCH_3}")
      if(EXISTS "${path}")
        file(SIZE "${path}" size)
        set(hash ${CMAKE_MATCH_2})
        if(depth STREQUAL "CONTENTS" AND size EQUAL CMAKE_MATCH_1 AND NOT hash STREQUAL "-")
          file(SHA1 "${path}" hash)
        endif()
        if(size EQUAL CMAKE_MATCH_1 AND hash STREQUAL CMAKE_MATCH_2)
          continue()
        endif()
      endif()
    endif()
    set(${out} "${path}" PARENT_SCOPE)
    return()
  endforeach()
endfunction()

# Adds an error to `owner` if a file of the installation in `folder` is no longer as it was.
function(_cukeel_check_inventory owner folder)
  _cukeel_has_changed_since(has_changed "${folder}" "${folder}/cukeel-files")
  if(NOT has_changed OR NOT EXISTS "${folder}/cukeel-files")
    return()
  endif()
  _cukeel_find_damage(path "${folder}" SIZES)
  if(path STREQUAL "")
    _cukeel_run(stamped COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${folder}/cukeel-files")
  else()
    _cukeel_amend_installation_command(command "${folder}" none)
    _cukeel_add_finding(
      ${owner} error toolkit-incomplete "${path} is gone, or has changed since it was installed."
      FIX "Install the toolkit again, and give its build folders cmake --fresh. "
          "If the change is yours, delete ${folder}/cukeel-files."
      COMMAND "${command}"
    )
  endif()
endfunction()
