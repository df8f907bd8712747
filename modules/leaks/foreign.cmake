#[[
Folders and libraries that would bring another toolkit into a build. These are the user's own
words, so they are refused by name rather than edited. `where` completes the sentence "... has".
#]]
include_guard(GLOBAL)

# `flag` is the option that names the folder.
function(
  _cukeel_check_include_dir
  owner
  toolkit
  where
  flag
  folder
)
  _cukeel_get(compiler ${owner} cxx)
  if(compiler AND flag STREQUAL "-I")
    _cukeel_built_in_include_dirs(ignored ${compiler})
    string(REGEX REPLACE "/+$" "" folder "${folder}")
    if(folder IN_LIST ignored)
      return()
    endif()
  endif()
  _cukeel_release_of_headers(release "${folder}")
  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  if(foreign)
    _cukeel_get(own ${toolkit} release)
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "${where} has the headers of CUDA ${release}, but nvcc is of CUDA ${own}:\n${folder}"
      FIX "Remove that folder. CUDA::cudart brings the right one."
    )
  endif()
endfunction()

function(_cukeel_check_runtime_dir owner toolkit where folder)
  _cukeel_shadowing_release(release ${toolkit} "${folder}")
  if(folder MATCHES "/stubs/?$" AND EXISTS "${folder}/libcuda.so")
    _cukeel_add_finding(
      ${owner} error stubs-on-runtime-path
      "${where} has the driver's stubs on the run-time path:\n${folder}"
    )
  elseif(release)
    _cukeel_get(own ${toolkit} release)
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "${where} has CUDA ${release} on the run-time path, but nvcc is of CUDA ${own}:\n${folder}"
      FIX "Remove that folder. The CUDA:: targets bring the right one."
    )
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

function(_cukeel_check_library_file owner toolkit where path)
  if(NOT path MATCHES "^(.*)/lib([^/.]+)\\.(a|so[0-9.]*)$" OR NOT EXISTS "${path}")
    return()
  endif()
  set(folder "${CMAKE_MATCH_1}")
  set(name "${CMAKE_MATCH_2}")
  set(extension "${CMAKE_MATCH_3}")
  if(folder MATCHES "/stubs$" AND NOT extension STREQUAL "a")
    _cukeel_check_runtime_dir(${owner} ${toolkit} "${where}" "${folder}")
  endif()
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
      _cukeel_get(any_host ${owner} any_host)
      _cukeel_cuda_major_of_add_on(release "${real_path}" ${any_host})
      string(REPLACE unknown "" release "${release}")
    endif()
  elseif(real_folder IN_LIST toolkit.library_dirs)
    return()
  else()
    _cukeel_release_of_libraries(release "${real_folder}")
    if(NOT release AND component.follows_major)
      _cukeel_major_of_library(release "${real_path}")
    endif()
  endif()

  _cukeel_is_foreign_release(foreign ${toolkit} "${release}")
  if(foreign)
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "${where} has ${name} of CUDA ${release}, but nvcc is of CUDA ${toolkit.release}:\n${path}"
      FIX "Name it in COMPONENTS, so that a toolkit with it is chosen, and link its CUDA:: target."
    )
  elseif(NOT release)
    _cukeel_add_finding(
      ${owner} note mixed-toolkits
      "${where} has ${path}, which lies outside the toolkit and does not tell its CUDA release."
    )
  endif()
endfunction()

# An imported archive's objects will call this toolkit's runtime. NVIDIA supports that within a major
# version, if the toolkit is not the older one. A shared library has been linked already.
function(_cukeel_check_imported_objects owner toolkit where target)
  _cukeel_target_property(type ${target} TYPE)
  _cukeel_target_property(release ${target} CUKEEL_CUDA_RELEASE)
  if(NOT type MATCHES "^(STATIC|OBJECT)_LIBRARY$" OR NOT release MATCHES "^([0-9]+)\\.[0-9]+$")
    return()
  endif()
  set(major ${CMAKE_MATCH_1})
  _cukeel_get(own ${toolkit} release)
  _cukeel_is_foreign_release(other_major ${toolkit} ${major})
  if(other_major OR release VERSION_GREATER own)
    _cukeel_add_finding(
      ${owner} error mixed-toolkits
      "${where} has objects that were compiled with CUDA ${release}, but nvcc is of CUDA ${own}."
      FIX "Rebuild ${target} with CUDA ${own}, or ask for cukeel_enable_cuda(VERSION ${release})."
    )
  endif()
endfunction()
