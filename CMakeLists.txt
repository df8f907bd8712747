cmake_minimum_required(VERSION 3.25...4.4)
project(cukeel DESCRIPTION "One consistent CUDA toolchain for CMake" LANGUAGES NONE)

include(cmake/cukeel-config.cmake)

# Through add_subdirectory or FetchContent, the commands are all that a project gets.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)

  option(BUILD_TESTING "Build cukeel's tests, which need a CUDA toolkit" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
