cmake_minimum_required(VERSION 3.25)
# The one place that states the version. Both pyproject.toml files read this line.
project(framelane VERSION 0.3.0 LANGUAGES CXX)

option(FRAMELANE_CUDA "Build the CUDA backend if nvcc is found" ON)
option(FRAMELANE_ALL_GPUS "Compile for every GPU from compute capability 7.5 on, as for a release" OFF)
option(FRAMELANE_PYTHON "Build the Python module, which needs nanobind" OFF)
option(FRAMELANE_TESTS "Build the tests and benchmarks" OFF)
option(FRAMELANE_UNITY "Compile groups of files as one, which is quicker from scratch" ON)
option(FRAMELANE_WERROR "Treat compiler warnings as errors" OFF)
option(FRAMELANE_FUZZ "Build the fuzzer of the parsers; needs Clang" OFF)
set(FRAMELANE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compilers.cmake)
include(cmake/dependencies.cmake)
include(cmake/font.cmake)
framelane_check_needs()
option(FRAMELANE_VIEWER "Build the viewer, which needs OpenGL, GLFW, Dear ImGui and SDL" ${viewer_by_default})
include(cmake/sources.cmake)

add_subdirectory(kernels)
add_subdirectory(pipeline)
if(FRAMELANE_VIEWER)
  add_subdirectory(gui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)

# The Python module holds these too.
set_target_properties(framelane_kernels framelane_pipeline PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
if(FRAMELANE_PYTHON)
  add_subdirectory(python)
endif()

if(FRAMELANE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
