find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the product and in the references, so the rest is compiled quickly.
function(framelane_test_program name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE test_support GTest::gtest_main)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 300 ENVIRONMENT LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
endfunction()

add_library(test_support STATIC)
framelane_sources(test_support support
  reference/filters.cpp reference/hog.cpp reference/levels.cpp reference/network.cpp
  support/backends.cpp support/chains.cpp support/clips.cpp support/desktop.cpp support/host_image.cpp
  support/loopback_server.cpp support/marks.cpp support/misses.cpp support/program.cpp)
target_link_libraries(test_support PUBLIC framelane_pipeline GTest::gmock nlohmann_json::nlohmann_json)

framelane_test_program(kernel_tests)
framelane_folders(kernel_tests kernels kernels)
if(FRAMELANE_HAS_CUDA)
  target_sources(kernel_tests PRIVATE kernels/core_test.cu)
endif()

find_package(rapidcheck REQUIRED)
framelane_test_program(pipeline_tests)
framelane_folders(pipeline_tests chains pipeline/chain pipeline/engine pipeline/stages)
framelane_folders(pipeline_tests inference pipeline/inference)
framelane_folders(pipeline_tests inputs pipeline/input)
framelane_folders(pipeline_tests outputs pipeline/output)
framelane_folders(pipeline_tests runs pipeline/review pipeline/run pipeline/settings released)
framelane_folders(pipeline_tests commands
  app pipeline/frame pipeline/detection pipeline/labels pipeline/tracking pipeline/evaluation pipeline/training)
target_link_libraries(pipeline_tests PRIVATE nlohmann_json::nlohmann_json rapidcheck)
add_dependencies(pipeline_tests framelane)

# The code that these pages show is compiled and run.
foreach(page adding-a-stage adding-an-output)
  set(page_file ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_file})
  file(READ ${page_file} text)
  string(REGEX MATCH "```cpp\n(.*// namespace [a-z:]+\n)```" code "${text}")
  file(CONFIGURE OUTPUT examples/${page}.hpp CONTENT "${CMAKE_MATCH_1}" @ONLY)
endforeach()
target_include_directories(pipeline_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(FRAMELANE_VIEWER)
  find_package(OpenGL REQUIRED COMPONENTS EGL)
  framelane_folders(pipeline_tests viewer gui)
  target_link_libraries(pipeline_tests PRIVATE framelane_gui OpenGL::EGL)
endif()

# A program of its own, because the stand-ins that it loads would stay for other tests.
framelane_test_program(device_tests)
framelane_sources(device_tests devices devices/camera_test.cpp devices/nvenc_test.cpp)
target_link_libraries(device_tests PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(device_tests framelane)
add_subdirectory(stand_ins)

# A program of its own, so that it is quick to build with ThreadSanitizer.
framelane_test_program(thread_tests)
framelane_folders(thread_tests threads threads)

add_executable(review_bench bench/review.cpp)
target_link_libraries(review_bench PRIVATE test_support)

add_test(NAME Cluster COMMAND ${PROJECT_SOURCE_DIR}/cluster/tests/run $<TARGET_FILE:framelane>)
set_tests_properties(Cluster PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 600)

if(FRAMELANE_PYTHON)
  add_test(NAME Python COMMAND ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Python PROPERTIES TIMEOUT 600 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  # A test for each file, so that they run side by side. One whose tests were all skipped shows as skipped.
  foreach(part evidence guards outages page serving)
    add_test(NAME Site.${part}
      COMMAND ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/site/test_${part}.py)
    set_tests_properties(Site.${part} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in"
      ENVIRONMENT FRAMELANE_PROGRAM=$<TARGET_FILE:framelane>)
  endforeach()
endif()

# OpenCV is only an oracle and a peer. Its -dev packages for single modules have no CMake files.
find_path(OPENCV_INCLUDE_DIR opencv2/objdetect.hpp PATH_SUFFIXES opencv4)
if(OPENCV_INCLUDE_DIR)
  add_library(opencv INTERFACE)
  target_include_directories(opencv SYSTEM INTERFACE ${OPENCV_INCLUDE_DIR})
  foreach(module objdetect imgproc core)
    find_library(OPENCV_${module} opencv_${module} REQUIRED)
    target_link_libraries(opencv INTERFACE ${OPENCV_${module}})
  endforeach()

  framelane_test_program(oracle_tests)
  framelane_sources(oracle_tests oracle oracle/detectors_test.cpp oracle/opencv_test.cpp)
  target_link_libraries(oracle_tests PRIVATE opencv)

  add_subdirectory(bench)
else()
  message(NOTICE "No OpenCV 4 found, so the tests against it are skipped and the benchmarks left out.")
  add_test(NAME AgainstOpenCv COMMAND sh -c "exit 77")
  set_tests_properties(AgainstOpenCv PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(FRAMELANE_FUZZ)
  target_compile_options(framelane_pipeline PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(framelane_server PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  target_link_libraries(fuzz_parsers PRIVATE framelane_server -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT fuzz/parsers.cpp)  # Only to keep it compiling.
endif()
