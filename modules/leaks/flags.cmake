#[[
Folders, libraries and flags that would bring another toolkit into a build. These are the user's own
words, so they are refused by name rather than edited. `where` completes the sentence "... has".
#]]
include_guard(GLOBAL)

function(_cukeel_check_include_dir owner toolkit where folder)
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
    if(NOT release AND component.follows_major AND real_path MATCHES "\\.so\\.([0-9]+)[0-9.]*$")
      set(release ${CMAKE_MATCH_1})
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

# Checks compiler and linker flags. Gives the folders of -L in <prefix>.folders and the names of -l
# in <prefix>.names, since only together do they say which file is linked.
function(
  _cukeel_check_flags
  prefix
  owner
  toolkit
  where
  words
)
  list(TRANSFORM words REPLACE "^(-Wl,|LINKER:|-Xlinker=|-Xcompiler=)" "")
  list(FILTER words EXCLUDE REGEX "^-X(linker|compiler)$")
  string(REGEX REPLACE "(^|;)(-rpath|-R|--rpath)," "\\1\\2;" words "${words}")
  set(folders "")
  set(names "")
  set(flag "")
  foreach(word IN LISTS words)
    if(flag STREQUAL "" AND word MATCHES "^(-I|-isystem|--include-path|-L|-l|--?rpath|-R)=?(.*)$")
      set(flag "${CMAKE_MATCH_1}")
      set(word "${CMAKE_MATCH_2}")
      if(word STREQUAL "")
        continue()
      endif()
    endif()
    if(flag STREQUAL "-l")
      list(APPEND names "${word}")
    elseif(NOT word MATCHES "^/")
      # A relative path depends on where the command runs, so the guard checks it there.
    elseif(flag STREQUAL "-L")
      list(APPEND folders "${word}")
    elseif(flag MATCHES "rpath|-R")
      string(REGEX MATCHALL "[^:,]+" runtime_dirs "${word}")
      foreach(folder IN LISTS runtime_dirs)
        _cukeel_check_runtime_dir(${owner} ${toolkit} "${where}" "${folder}")
      endforeach()
    elseif(flag STREQUAL "")
      _cukeel_check_library_file(${owner} ${toolkit} "${where}" "${word}")
    else()
      _cukeel_check_include_dir(${owner} ${toolkit} "${where}" "${word}")
    endif()
    set(flag "")
  endforeach()
  set(${prefix}.folders "${folders}" PARENT_SCOPE)
  set(${prefix}.names "${names}" PARENT_SCOPE)
endfunction()

# Checks CMake's flag variables as they stand in `directory`, or here if that is empty. Before a
# language is enabled, its flags are still in the environment.
function(_cukeel_check_flag_variables owner toolkit directory)
  set(variables CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_CUDA_FLAGS)
  list(APPEND variables CMAKE_EXE_LINKER_FLAGS CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS)
  set(
    seeds
    CFLAGS
    CXXFLAGS
    CUDAFLAGS
    LDFLAGS
    LDFLAGS
    LDFLAGS
  )
  foreach(variable seed IN ZIP_LISTS variables seeds)
    if(NOT directory STREQUAL "")
      get_directory_property(flags DIRECTORY "${directory}" DEFINITION ${variable})
      set(where "${variable}")
    elseif(DEFINED ${variable})
      set(flags "${${variable}}")
      set(where "${variable}, which CMake first took from ${seed},")
    elseif(NOT seed STREQUAL "CFLAGS")
      set(flags "$ENV{${seed}}")
      set(where ${seed})
    else()
      continue()
    endif()
    string(STRIP "${flags}" flags)
    _cukeel_get(checked ${owner} checked_flags)
    string(SHA1 key "${flags}")
    if(flags STREQUAL "" OR key IN_LIST checked)
      continue()
    endif()
    _cukeel_append(${owner} checked_flags ${key})

    _cukeel_findings(before ${owner} error)
    separate_arguments(words UNIX_COMMAND "${flags}")
    _cukeel_check_flags(linked ${owner} ${toolkit} "${where}" "${words}")
    _cukeel_findings(errors ${owner} error)
    list(REMOVE_ITEM errors ${before})
    set(command "unset ${seed}")
    if(NOT CMAKE_SCRIPT_MODE_FILE)
      _cukeel_fresh_command(fresh)
      string(APPEND command " && ${fresh}")
    endif()
    foreach(error IN LISTS errors)
      _cukeel_set(${error} command "${command}")
    endforeach()
  endforeach()
endfunction()
