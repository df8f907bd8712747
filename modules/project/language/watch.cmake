# What a build folder watches for a change of its toolkit.
_cukeel_use(support toolkit/view)

# Makes a build reconfigure, and so notice, when the toolkit changes. A package manager may set a
# file's time to the past, so the names that carry a version are watched too.
function(_cukeel_watch_toolkit toolkit)
  _cukeel_load(toolkit)
  _cukeel_paths_for_build(paths ${toolkit})
  string(TIMESTAMP now "%Y%m%d%H%M%S" UTC)
  foreach(part IN LISTS toolkit.parts ITEMS "${paths.nvcc}")
    # A file from the future, by another machine's clock, would make Ninja reconfigure for ever.
    file(TIMESTAMP "${part}" time "%Y%m%d%H%M%S" UTC)
    if(time STRLESS_EQUAL now OR DEFINED ENV{SOURCE_DATE_EPOCH})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${part}")
    endif()
  endforeach()

  list(GET toolkit.library_dirs 0 library_dir)
  set(patterns "${library_dir}/libcudart.so*")
  if(toolkit.layout STREQUAL "wheel")
    foreach(wheel cuda_nvcc cuda_crt cuda_runtime cuda_cccl nvvm)
      list(APPEND patterns "${toolkit.root}/../../nvidia_${wheel}-*.dist-info")
    endforeach()
  endif()
  if(CMAKE_CUDA_COMPILER MATCHES "^(.*)/bin/nvcc$")
    list(APPEND patterns "${CMAKE_MATCH_1}/lib*/libcudart.so*")
  endif()
  file(GLOB watched CONFIGURE_DEPENDS ${patterns})
endfunction()
