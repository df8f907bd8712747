# Builds one suite's C++ side for the GPU at hand. bench/run passes -DSUITE=<name>.
cmake_minimum_required(VERSION 3.25)
project(cukeel_bench LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")

find_package(cukeel REQUIRED PATHS "${CMAKE_CURRENT_SOURCE_DIR}/../cmake" NO_DEFAULT_PATH)
add_subdirectory("suites/${SUITE}")
