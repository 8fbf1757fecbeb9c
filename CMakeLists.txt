cmake_minimum_required(VERSION 3.25)
project(framelane VERSION 0.1.0 LANGUAGES CXX)

option(FRAMELANE_CUDA "Build the CUDA backend if nvcc is found" ON)
option(FRAMELANE_TESTS "Build the tests and benchmarks" OFF)
option(FRAMELANE_UNITY "Compile groups of files as one, which is quicker from scratch" ON)
option(FRAMELANE_WERROR "Treat compiler warnings as errors" OFF)
option(FRAMELANE_FUZZ "Build the fuzzer of the parsers; needs Clang" OFF)
set(FRAMELANE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compilers.cmake)
include(cmake/dependencies.cmake)
include(cmake/sources.cmake)

add_subdirectory(kernels)
add_subdirectory(pipeline)
add_subdirectory(gui)
add_subdirectory(app)

if(FRAMELANE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
