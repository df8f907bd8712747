#[[
A path is part of a compiler cache's key, so checkouts share results only if they spell their paths
alike. Each folder of sources gets a spelling from the build folder: `..` if it holds the build
folder, and otherwise a link, whose name does not tell where the two lie.
#]]
_cukeel_use(cache os project/targets support)

# Gives "<relative>=<absolute>" for each folder, inner folders before those around them.
function(_cukeel_portable_roots out)
  # The kernels get the same spelling in every project, so that a machine compiles them once.
  _cukeel_memo_get(package package_root)
  _cukeel_portable_root(roots kernels "${package}/kernels")
  list(APPEND roots ".=${CMAKE_BINARY_DIR}")

  _cukeel_all_directories(directories "${CMAKE_SOURCE_DIR}")
  _cukeel_enclosing_checkout(checkout "${CMAKE_SOURCE_DIR}")
  set(name source)
  set(count 1)
  foreach(directory IN LISTS directories checkout)
    list(TRANSFORM roots REPLACE "^[^=]*=(.*)$" "\\1/" OUTPUT_VARIABLE covered)
    _cukeel_regex_quote(covered "${covered}")
    list(JOIN covered "|" covered)
    _cukeel_unusable_character(character "${directory}")
    if(NOT "${directory}/" MATCHES "^(${covered})" AND character STREQUAL "")
      _cukeel_portable_root(root ${name} "${directory}")
      list(APPEND roots ${root})
      math(EXPR count "${count} + 1")
      set(name source-${count})
    endif()
  endforeach()
  set(${out} "${roots}" PARENT_SCOPE)
endfunction()

# Gives nothing where no link can be made. The folder's sources then keep their absolute paths.
function(_cukeel_portable_root out name folder)
  _cukeel_real_path(build "${CMAKE_BINARY_DIR}")
  _cukeel_real_path(relative "${folder}")
  cmake_path(IS_PREFIX relative "${build}" holds_build)
  set(${out} "" PARENT_SCOPE)
  if(NOT holds_build)
    _cukeel_work_dir(work)
    file(MAKE_DIRECTORY "${work}/links")
    file(CREATE_LINK "${folder}" "${work}/links/${name}" SYMBOLIC RESULT failure)
    if(failure)
      return()
    endif()
    _cukeel_real_path(relative "${work}/links")
    string(APPEND relative "/${name}")
  endif()
  cmake_path(RELATIVE_PATH relative BASE_DIRECTORY "${build}")
  set(${out} "${relative}=${folder}" PARENT_SCOPE)
endfunction()

# A project may take headers from elsewhere in its repository. A home folder under Git is not that.
function(_cukeel_enclosing_checkout out folder)
  while(folder MATCHES "^(/.+)/[^/]+$" AND NOT EXISTS "${folder}/.git")
    set(folder "${CMAKE_MATCH_1}")
  endwhile()
  if(NOT EXISTS "${folder}/.git" OR folder STREQUAL "$ENV{HOME}")
    set(folder "")
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

# nvcc finds its own headers by absolute path, and a toolkit or its view may lie in the checkout.
function(_cukeel_ccache_base_dir out)
  _cukeel_real_path(build "${CMAKE_BINARY_DIR}")
  _cukeel_real_path(source "${CMAKE_SOURCE_DIR}")
  cmake_path(IS_PREFIX source "${build}" holds_build)
  set(folder "${CMAKE_BINARY_DIR}")
  if(holds_build)
    set(folder "${CMAKE_SOURCE_DIR}")
  endif()
  if(folder MATCHES "[:$]") # ccache would read a list or a variable.
    set(folder "")
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()
