cmake_minimum_required(VERSION 3.25)
project(quickstart LANGUAGES CXX)

find_package(cukeel REQUIRED)
cukeel_enable_cuda()

cukeel_add_library(my_ops SOURCES scale.cu)

add_executable(quickstart main.cpp)
target_link_libraries(quickstart PRIVATE my_ops cukeel::neuron cukeel::shift cukeel::spmm)
