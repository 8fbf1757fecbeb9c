add_library(framelane_kernels STATIC)
framelane_sources(framelane_kernels common
  algorithms.cpp background.cpp block_motion.cpp covering.cpp denoise.cpp memory.cpp samples.cpp
  ops/bilateral.cpp ops/color.cpp ops/recolor.cpp ops/separable.cpp ops/tone_map.cpp
  cpu/components.cpp cpu/cpu_backend.cpp cpu/histogram.cpp cpu/regions.cpp cpu/user_code.cpp
  detect/cascade.cpp detect/forest.cpp detect/hog.cpp detect/hog_descriptor.cpp
  detect/cpu/candidates.cpp detect/cpu/cascade.cpp detect/cpu/hog_scanner.cpp)

# Highway includes each of these once per instruction set, so they stay apart.
set(vector_sources
  cpu/bilateral.cpp cpu/box.cpp cpu/color.cpp cpu/edges.cpp cpu/integral.cpp cpu/measures.cpp
  cpu/rank_filters.cpp cpu/resample.cpp cpu/separable.cpp cpu/simple_ops.cpp cpu/smoothing.cpp
  cpu/tiles.cpp detect/cpu/hog.cpp detect/cpu/peaks.cpp)
target_sources(framelane_kernels PRIVATE ${vector_sources} cpu/block_matching.cpp)
# Without contraction, every instruction set rounds alike; without errno, square roots vectorise.
# OpenMP's pragmas, which need no library here, vectorise prefix sums.
target_compile_options(framelane_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fopenmp-simd>")
set_source_files_properties(${vector_sources} cpu/block_matching.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(framelane_kernels PRIVATE TBB::tbb ${CMAKE_DL_LIBS} PUBLIC PkgConfig::highway Threads::Threads)

if(FRAMELANE_HAS_CUDA)
  framelane_sources(framelane_kernels gpu_host gpu/cuda_backend.cpp gpu/recording.cpp gpu/user_code.cpp
    net/loaded_program.cpp net/weights.cpp)
  framelane_sources(framelane_kernels gpu_layers net/channelwise.cu net/convolution.cu net/ends.cu)
  target_sources(framelane_kernels PRIVATE net/bottleneck.cu)
  framelane_sources(framelane_kernels gpu_filters
    gpu/bilateral.cu gpu/box.cu gpu/edges.cu gpu/rank_filters.cu gpu/resample.cu gpu/separable.cu)
  framelane_sources(framelane_kernels gpu_measures
    gpu/block_matching.cu gpu/color.cu gpu/components.cu gpu/histogram.cu gpu/integral.cu gpu/measures.cu
    gpu/regions.cu gpu/simple_ops.cu)
  framelane_sources(framelane_kernels gpu_detection
    detect/gpu/candidates.cu detect/gpu/cascade.cu detect/gpu/hog_describe.cu detect/gpu/hog_score.cu
    detect/gpu/peaks.cu)
  target_link_libraries(framelane_kernels PUBLIC CUDA::cudart_static)
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(NVTX_INCLUDE_DIR)
    target_compile_definitions(framelane_kernels INTERFACE FRAMELANE_HAS_NVTX)
  endif()
else()
  target_sources(framelane_kernels PRIVATE no_cuda.cpp)
endif()
