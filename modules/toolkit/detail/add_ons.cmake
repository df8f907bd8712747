# cuDNN and NCCL, which may live outside the toolkit and must be built for its major version.
include_guard(GLOBAL)

_cukeel_define_struct(add_on name prefix library include_dir)

# Gives the prefixes to search, each of which may have include/ and lib/.
function(_cukeel_add_on_prefixes out toolkit name)
  _cukeel_load(toolkit)
  string(TOUPPER ${name} upper)
  set(prefixes "")
  foreach(
    variable
    ${upper}_ROOT
    ${upper}_PATH
    ${upper}_HOME
    ${upper}_DIR
    EBROOT${upper}
  )
    _cukeel_split_search_path(named "${${variable}}:$ENV{${variable}}")
    list(APPEND prefixes ${named})
  endforeach()
  list(APPEND prefixes "${toolkit.root}" "${toolkit.root}/../${name}")
  list(APPEND prefixes "${toolkit.root}/../../comm_libs/${toolkit.release}/${name}")

  _cukeel_active_environments(environments)
  _cukeel_split_search_path(cmake_prefixes "$ENV{CMAKE_PREFIX_PATH}")
  foreach(prefix IN LISTS environments CMAKE_PREFIX_PATH cmake_prefixes)
    _cukeel_glob(wheels "${prefix}" "nvidia/${name}" "lib/python3*/site-packages/nvidia/${name}")
    list(APPEND prefixes "${prefix}" ${wheels})
  endforeach()
  set(${out} ${prefixes} /usr/local /usr PARENT_SCOPE)
endfunction()

# Gives the CUDA major version that a shared library was built for, or "unknown".
function(_cukeel_cuda_major_of_add_on out library any_host)
  _cukeel_fingerprint(fingerprint "add-on" "${library}")
  _cukeel_recall_verdict(major ${fingerprint})
  if(major STREQUAL "")
    if(library MATCHES "/libnccl[^/]*$")
      _cukeel_run(answer SLOW COMMAND grep -a -o -m 1 "+cuda[0-9][0-9]*" "${library}")
    else()
      # cuDNN tells only when it is called, which needs no GPU.
      _cukeel_get(compiler ${any_host} path)
      _cukeel_work_dir(work)
      set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cudnn_cuda_major.cpp")
      set(program "${work}/cudnn_cuda_major")
      _cukeel_run(answer SLOW COMMAND "${compiler}" -x c++ "${source}" -o "${program}" -ldl)
      cmake_path(GET library PARENT_PATH folder)
      _cukeel_run(answer ENV "LD_LIBRARY_PATH=${folder}" COMMAND "${program}" "${library}")
    endif()
    set(major unknown)
    if(answer.output MATCHES "\\+cuda([0-9]+)")
      set(major ${CMAKE_MATCH_1})
      _cukeel_store_verdict(${fingerprint} ${major})
    endif()
  endif()
  set(${out} ${major} PARENT_SCOPE)
endfunction()

# Adds the first copy that suits the candidate's toolkit to its libraries, or adds an error.
function(_cukeel_find_add_on candidate name component any_host)
  _cukeel_get(toolkit ${candidate} toolkit)
  _cukeel_load(toolkit component)
  string(REGEX MATCH "^[0-9]+" wanted ${toolkit.release})
  _cukeel_add_on_prefixes(prefixes ${toolkit} ${component.library})
  # A build folder keeps its copy, unless a CMake variable names another.
  string(TOUPPER ${component.library} upper)
  _cukeel_recall_choice(kept)
  if(NOT ${upper}_ROOT AND ";${kept.add_on_prefixes}" MATCHES ";${name}=([^;]*)")
    list(PREPEND prefixes "${CMAKE_MATCH_1}")
  endif()

  set(unsuited "")
  foreach(prefix IN LISTS prefixes)
    _cukeel_glob(header_dirs "${prefix}" include "include/*-linux-gnu" "targets/*/include")
    _cukeel_glob(library_dirs "${prefix}" lib64 lib "lib/*-linux-gnu" "targets/*/lib")
    _cukeel_find_in(header ${component.header} ${header_dirs})
    _cukeel_find_component_library(library ${name} ${component.library} ${library_dirs})
    if(header STREQUAL "" OR library STREQUAL "")
      continue()
    endif()
    _cukeel_real_path(header "${header}")
    _cukeel_real_path(library "${library}")
    cmake_path(GET header PARENT_PATH include_dir)

    _cukeel_find_shared_library(shared ${component.library} ${library_dirs})
    set(major unknown)
    if(NOT shared STREQUAL "")
      _cukeel_cuda_major_of_add_on(major "${shared}" ${any_host})
    endif()
    if(major STREQUAL "unknown")
      _cukeel_add_finding(
        ${candidate} note mixed-toolkits
        "${library} does not tell which CUDA it is built for. It is taken to suit CUDA ${wanted}."
      )
    elseif(NOT major EQUAL wanted)
      if(unsuited STREQUAL "")
        set(unsuited " ${library} is built for CUDA ${major}.")
      endif()
      continue()
    endif()
    _cukeel_new(
      add_on add_on
      name ${name} prefix "${prefix}" library "${library}" include_dir "${include_dir}"
    )
    _cukeel_append(${candidate} libraries ${add_on})
    return()
  endforeach()

  if(toolkit.layout STREQUAL "conda")
    _cukeel_install_part_command(command ${toolkit} ${component.packages})
  else()
    set(command "python -m pip install nvidia-${component.library}-cu${wanted}")
  endif()
  set(id toolkit-incomplete)
  if(NOT unsuited STREQUAL "")
    set(id mixed-toolkits)
  endif()
  _cukeel_add_finding(
    ${candidate} error ${id}
    "No ${name} for CUDA ${toolkit.release} was found.${unsuited}"
    FIX "Install it into the active environment, or set ${upper}_ROOT to one for CUDA ${wanted}."
    COMMAND "${command}"
  )
endfunction()
