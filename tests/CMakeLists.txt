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
  reference/filters.cpp reference/hog.cpp reference/levels.cpp
  support/backends.cpp support/chains.cpp support/clips.cpp support/desktop.cpp support/host_image.cpp
  support/loopback_server.cpp support/program.cpp)
target_link_libraries(test_support PUBLIC framelane_pipeline GTest::gmock)

framelane_test_program(kernel_tests)
framelane_sources(kernel_tests kernels
  kernels/color_test.cpp kernels/filters_test.cpp kernels/forest_test.cpp kernels/hog_test.cpp
  kernels/measures_test.cpp)
if(FRAMELANE_HAS_CUDA)
  target_sources(kernel_tests PRIVATE kernels/core_test.cu)
endif()

find_package(rapidcheck REQUIRED)
framelane_test_program(pipeline_tests)
framelane_sources(pipeline_tests chains
  pipeline/chain_test.cpp pipeline/engine_test.cpp pipeline/people_test.cpp pipeline/stages_test.cpp)
framelane_sources(pipeline_tests archives app/batch_test.cpp app/install_test.cpp released/formats_test.cpp)
file(GLOB safety_sources CONFIGURE_DEPENDS safety/*_test.cpp)
foreach(source ${safety_sources})
  target_sources(pipeline_tests PRIVATE ${source})
endforeach()
framelane_sources(pipeline_tests media
  app/eval_test.cpp app/output_test.cpp app/parallel_test.cpp app/process_test.cpp app/train_test.cpp
  pipeline/gpu_faults_test.cpp pipeline/player_test.cpp pipeline/reading_test.cpp)
framelane_sources(pipeline_tests streams pipeline/live_http_test.cpp pipeline/secrets_test.cpp pipeline/streams_test.cpp)
target_link_libraries(pipeline_tests PRIVATE nlohmann_json::nlohmann_json rapidcheck)
add_dependencies(pipeline_tests framelane)
if(FRAMELANE_VIEWER)
  find_package(OpenGL REQUIRED COMPONENTS EGL)
  framelane_sources(pipeline_tests viewer gui/document_test.cpp gui/presenter_test.cpp gui/viewer_test.cpp)
  target_link_libraries(pipeline_tests PRIVATE framelane_gui OpenGL::EGL)
endif()

# A program of its own, because the stand-ins that it loads would stay for other tests.
framelane_test_program(device_tests)
framelane_sources(device_tests devices devices/camera_test.cpp devices/nvenc_test.cpp)
target_link_libraries(device_tests PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(device_tests framelane)
add_subdirectory(stand_ins)

add_test(NAME Cluster COMMAND ${PROJECT_SOURCE_DIR}/cluster/tests/run $<TARGET_FILE:framelane>)
set_tests_properties(Cluster PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 600)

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
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  target_link_libraries(fuzz_parsers PRIVATE framelane_pipeline -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT fuzz/parsers.cpp)  # Only to keep it compiling.
endif()
