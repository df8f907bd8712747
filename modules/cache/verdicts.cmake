#[[
The verdicts that cukeel remembers, in the build folder and in the user's cache.

A verdict is one file, named by the fingerprint of all that decides it. It is renamed into place
and carries a checksum, so that concurrent, killed or failed writers cost a repeated probe at worst.
#]]
_cukeel_use(cache/folders os support)

# Hashes `text` with the real path, size and time of each further argument.
function(_cukeel_fingerprint out text)
  foreach(path IN LISTS ARGN)
    if(EXISTS "${path}")
      _cukeel_real_path(path "${path}")
      file(SIZE "${path}" size)
      file(TIMESTAMP "${path}" time "%s.%f" UTC)
      string(APPEND text "\n${path} ${size} ${time}")
    endif()
  endforeach()
  string(SHA1 hash "${text}")
  set(${out} ${hash} PARENT_SCOPE)
endfunction()

# The build folder comes first: its copy keeps a reconfigure fast whatever becomes of the cache.
function(_cukeel_verdict_dirs out)
  _cukeel_work_dir(folders)
  _cukeel_user_cache_dir(cache)
  list(APPEND folders ${cache})
  list(TRANSFORM folders APPEND /verdicts-v1)
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# Gives the empty string when nothing sound is stored.
function(_cukeel_recall_verdict out fingerprint)
  set(${out} "" PARENT_SCOPE)
  _cukeel_verdict_dirs(folders)
  foreach(folder IN LISTS folders)
    # file(READ) stops CMake on an unreadable file; a copy reports it.
    list(GET folders 0 own_folder)
    set(own_copy "${own_folder}/${fingerprint}")
    file(MAKE_DIRECTORY "${own_folder}")
    file(COPY_FILE "${folder}/${fingerprint}" "${own_copy}" RESULT failure)
    if(failure OR NOT EXISTS "${own_copy}" OR IS_DIRECTORY "${own_copy}")
      continue()
    endif()
    file(CHMOD "${own_copy}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    file(READ "${own_copy}" verdict LIMIT 1048576)
    _cukeel_take_field(checksum verdict "\n")
    string(SHA1 expected "${fingerprint}${verdict}")
    if(checksum STREQUAL expected)
      set(${out} "${verdict}" PARENT_SCOPE)
      return()
    endif()
    file(REMOVE "${own_copy}")
  endforeach()
endfunction()

function(_cukeel_store_verdict fingerprint verdict)
  _cukeel_verdict_dirs(folders)
  list(POP_FRONT folders own_folder)
  string(SHA1 checksum "${fingerprint}${verdict}")
  _cukeel_write_if_changed("${own_folder}/${fingerprint}" "${checksum}\n${verdict}")

  foreach(folder IN LISTS folders)
    _cukeel_try_make_directory("${folder}")
    _cukeel_make_way_for_file("${folder}/${fingerprint}")
    string(SHA1 writer "${own_folder}")
    set(draft "${folder}/${fingerprint}.${writer}")
    file(COPY_FILE "${own_folder}/${fingerprint}" "${draft}" RESULT failure)
    if(NOT failure)
      file(RENAME "${draft}" "${folder}/${fingerprint}" RESULT failure)
    endif()
    if(failure)
      file(REMOVE "${draft}")
    endif()
  endforeach()
endfunction()
