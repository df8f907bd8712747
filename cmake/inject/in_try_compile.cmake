# A test compile fails without architectures, and the audit does not run inside one.
if("${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
  set(CMAKE_CUDA_ARCHITECTURES OFF)
endif()
