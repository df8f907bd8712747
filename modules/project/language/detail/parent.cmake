# One build has one CUDA language. A dependency that enables it leaves the rest as its parent would
# have found it.
_cukeel_use(
  cuda/nvcc cxx/identify leaks/environment os project/directory project/language/apply
  project/targets support
)

function(_cukeel_spare_parent record)
  if(CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
    return()
  endif()
  _cukeel_memo_get(watching watches_for_parent)
  if(NOT watching)
    variable_watch(CMAKE_CUDA_INFORMATION_LOADED _cukeel_give_parent_its_default)
  endif()
  _cukeel_memo_set(watches_for_parent ${record})

  if(NOT PROJECT_IS_TOP_LEVEL)
    _cukeel_guarded_variables(variables)
    _cukeel_save_environment(saved ${variables} CUDAHOSTCXX)
    _cukeel_defer("${PROJECT_BINARY_DIR}" _cukeel_restore_environment ${saved})
  endif()
endfunction()

# CMake gives the architectures their default only when it first meets the language. This does the
# same for a directory that enables it later.
function(_cukeel_give_parent_its_default variable access)
  _cukeel_directory_record(own)
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR own)
    return()
  endif()
  cmake_policy(GET CMP0104 policy PARENT_SCOPE)
  set(default "$ENV{CUDAARCHS}")
  _cukeel_memo_get(record watches_for_parent)
  _cukeel_get(toolkit ${record} toolkit)
  if(toolkit AND policy STREQUAL "NEW" AND "${default}${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
    _cukeel_get(default ${toolkit} default_architecture)
  endif()
  if(NOT default STREQUAL "" AND NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    _cukeel_cache_default_architectures("${default}")
  endif()
endfunction()

# Tells whether this is a dependency whose host compiler is nvcc's default. Naming that would only
# change the parent's commands, and the guard names it for the dependency's own.
function(_cukeel_parent_gets_host_anyway out record)
  _cukeel_pick(record demanded_host host preferred_host toolkit)
  set(${out} FALSE PARENT_SCOPE)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT record.demanded_host AND NOT record.preferred_host)
    _cukeel_stock_host(stock ${record.toolkit})
    _cukeel_same_host(is_same ${record.host} "${stock}")
    set(${out} ${is_same} PARENT_SCOPE)
  endif()
endfunction()
