#[[
Folders and libraries that would bring another toolkit into a build. These are the user's own
words, so they are refused by name rather than edited. `where` completes the sentence "... has".
#]]
_cukeel_use(
  cxx/identify findings leaks/environment os support toolkit/components toolkit/release toolkit/view
)

function(_cukeel_refuse_folder owner toolkit evidence release folder)
  _cukeel_get(own ${toolkit} release)
  _cukeel_choose_again_command(command CUKEEL_CUDA_VERSION ${release})
  _cukeel_add_finding(
    ${owner} error mixed-toolkits "${evidence}, but nvcc is of CUDA ${own}:\n${folder}"
    FIX "Remove that folder, or build with the toolkit that it belongs to."
    COMMAND "${command}" SUBJECT "${folder}"
  )
endfunction()

# `flag` is the option that names the folder.
function(_cukeel_check_include_dir owner toolkit where flag folder)
  _cukeel_get(compiler ${owner} cxx)
  if(compiler AND flag STREQUAL "-I")
    _cukeel_built_in_include_dirs(ignored ${compiler})
    string(REGEX REPLACE "/+$" "" folder "${folder}")
    if(folder IN_LIST ignored)
      return()
    endif()
  endif()
  # Projects that load the driver themselves carry its cuda.h, which suits any runtime.
  if(NOT EXISTS "${folder}/cuda_runtime_api.h" AND NOT folder MATCHES "/cccl/?$")
    return()
  endif()
  _cukeel_release_of_headers(release "${folder}")
  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  if(foreign)
    set(evidence "${where} has the headers of CUDA ${release}")
    _cukeel_refuse_folder(${owner} ${toolkit} "${evidence}" ${release} "${folder}")
  endif()
endfunction()

function(_cukeel_check_runtime_dir owner toolkit where folder)
  _cukeel_shadowing_release(release ${toolkit} "${folder}")
  # The loader looks for this name, which a stub has only if somebody has added it.
  if(folder MATCHES "/stubs/?$" AND EXISTS "${folder}/libcuda.so.1")
    _cukeel_add_finding(
      ${owner} error stubs-on-runtime-path
      "${where} has the driver's stubs on the run-time path:\n${folder}" SUBJECT "${folder}"
    )
  elseif(release)
    set(evidence "${where} has CUDA ${release} on the run-time path")
    _cukeel_refuse_folder(${owner} ${toolkit} "${evidence}" ${release} "${folder}")
  endif()
endfunction()

# Gives the component that a library's name, such as cublas_static, belongs to.
function(_cukeel_component_of_library out name)
  set(component "")
  if(name MATCHES "^(cu|nv|nccl|npp)" AND NOT name MATCHES "^(cuda|nvidia-ml)$")
    string(REGEX REPLACE "_static.*$" "" name "${name}")
    string(REGEX REPLACE "^(cudadevrt|culibos)$" "cudart" name "${name}")
    _cukeel_lookup_component(component 1 "${name}")
  endif()
  set(${out} "${component}" PARENT_SCOPE)
endfunction()

# Gives the command that points the cached results of a project's own search, `path`, to the
# toolkit's library of that name, or the empty string.
function(_cukeel_redirect_search_command out toolkit path)
  set(${out} "" PARENT_SCOPE)
  cmake_path(GET path FILENAME name)
  _cukeel_paths_for_build(paths ${toolkit})
  _cukeel_find_in(own "${name}" ${paths.library_dirs})
  set(options "")
  get_cmake_property(entries CACHE_VARIABLES)
  foreach(entry IN LISTS entries)
    get_property(type CACHE "${entry}" PROPERTY TYPE)
    get_property(value CACHE "${entry}" PROPERTY VALUE)
    if(type STREQUAL "FILEPATH" AND value STREQUAL path)
      _cukeel_shell_quote(option "-D${entry}=${own}")
      string(APPEND options " ${option}")
    endif()
  endforeach()
  if(own AND options)
    _cukeel_shell_quote(build "${CMAKE_BINARY_DIR}")
    set(${out} "cmake${options} ${build}" PARENT_SCOPE)
  endif()
endfunction()

function(_cukeel_check_library_file owner toolkit where path)
  if(NOT path MATCHES "/lib([^/.]+)\\.(a|so[0-9.]*)$" OR NOT EXISTS "${path}")
    return()
  endif()
  set(name "${CMAKE_MATCH_1}")
  set(extension "${CMAKE_MATCH_2}")
  _cukeel_component_of_library(component "${name}")
  if(NOT component)
    return()
  endif()

  _cukeel_load(toolkit component)
  _cukeel_real_path(real_path "${path}")
  cmake_path(GET real_path PARENT_PATH real_folder)
  if(component.library MATCHES "^(cudnn|nccl)$")
    set(release "")
    if(NOT extension STREQUAL "a")
      _cukeel_use(toolkit/add_ons)
      _cukeel_get(any_host ${owner} any_host)
      _cukeel_cuda_major_of_add_on(release "${real_path}" ${any_host})
      string(REPLACE unknown "" release "${release}")
    endif()
  elseif(real_folder IN_LIST toolkit.library_dirs)
    return()
  else()
    _cukeel_release_of_library(release "${real_path}" ${component})
  endif()

  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  if(foreign)
    set(fix "Use the one of CUDA ${toolkit.release}")
    _cukeel_redirect_search_command(command ${toolkit} "${path}")
    if(command STREQUAL "")
      string(APPEND fix ", or build with the toolkit that it belongs to.")
      string(APPEND fix " -DCUKEEL_COMPONENTS=${component.name} asks for any toolkit that has it")
      _cukeel_choose_again_command(command CUKEEL_CUDA_VERSION ${release})
    endif()
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "${where} has ${name} of CUDA ${release}, but nvcc is of CUDA ${toolkit.release}:\n${path}"
      FIX "${fix}." COMMAND "${command}" SUBJECT "${path}"
    )
  elseif(NOT release)
    _cukeel_add_finding(
      ${owner} note mixed-toolkits
      "${where} has ${path}, which lies outside the toolkit and does not tell its CUDA release."
    )
  endif()
endfunction()
