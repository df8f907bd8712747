# The second half of cukeel-inject.cmake. It runs once, at the end of the first project() call.
set(CMAKE_PROJECT_INCLUDE "${_cukeel_own_project_include}")
if(CMAKE_PROJECT_INCLUDE STREQUAL "")
  unset(CMAKE_PROJECT_INCLUDE)
endif()

# CMake tells nobody when a project enables CUDA later on, so it is enabled now.
set(_cukeel_enabled_early FALSE)
if(NOT CMAKE_CUDA_COMPILER_LOADED)
  set(_cukeel_enabled_early TRUE)
  enable_language(CUDA)
endif()
_cukeel_finish_language(${_cukeel_record})

# Such a project may still set a default of its own, which comes before native. The audit gives
# native to the targets that get none.
_cukeel_get(_cukeel_origin ${_cukeel_record} architectures_origin)
if(_cukeel_enabled_early AND _cukeel_origin STREQUAL "native")
  unset(CMAKE_CUDA_ARCHITECTURES)
  unset(CMAKE_CUDA_ARCHITECTURES CACHE)
  if(NOT CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA)
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${CMAKE_CURRENT_LIST_DIR}/in_try_compile.cmake")
  endif()
endif()

# Leave the default to the audit, so that CUDA sources can still inherit the project's C++ standard.
_cukeel_get(_cukeel_standard_is_default ${_cukeel_record} standard_is_default)
if(_cukeel_standard_is_default)
  unset(CMAKE_CUDA_STANDARD)
endif()

# For projects that still use FindCUDA. It forgets the rest unless it seems to have seen the root.
set(CUDA_TOOLKIT_ROOT_DIR "${CUDAToolkit_TARGET_DIR}" CACHE PATH "Toolkit location")
set(CUDA_TOOLKIT_ROOT_DIR_INTERNAL "${CUDAToolkit_TARGET_DIR}" CACHE INTERNAL "")
set(CUDA_TOOLKIT_TARGET_DIR "${CUDAToolkit_TARGET_DIR}")
set(CUDA_TOOLKIT_TARGET_DIR_INTERNAL "${CUDAToolkit_TARGET_DIR}" CACHE INTERNAL "")
set(CUDA_NVCC_EXECUTABLE "${CUKEEL_NVCC}" CACHE FILEPATH "CUDA compiler")
set(CUDA_HOST_COMPILER "${CUKEEL_HOST_COMPILER}" CACHE FILEPATH "Host compiler of nvcc")

foreach(_cukeel_file IN LISTS CMAKE_PROJECT_INCLUDE)
  include("${_cukeel_file}")
endforeach()
