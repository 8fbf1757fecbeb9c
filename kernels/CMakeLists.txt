add_library(framelane_kernels STATIC
  algorithms.cpp hog.cpp memory.cpp
  ops/bilateral.cpp ops/color.cpp ops/separable.cpp ops/tone_map.cpp
  cpu/cpu_backend.cpp cpu/bilateral.cpp cpu/color.cpp cpu/edges.cpp cpu/histogram.cpp cpu/hog.cpp cpu/hog_scanner.cpp
  cpu/integral.cpp cpu/measures.cpp cpu/rank_filters.cpp cpu/resample.cpp cpu/separable.cpp cpu/simple_ops.cpp)
# Without contraction, every instruction set rounds alike; without errno, square roots vectorise.
target_compile_options(framelane_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:$<$<CONFIG:Release>:-O3>;-ffp-contract=off;-fno-math-errno>")
target_link_libraries(framelane_kernels PRIVATE TBB::tbb PUBLIC PkgConfig::highway Threads::Threads)

if(FRAMELANE_HAS_CUDA)
  target_sources(framelane_kernels PRIVATE
    gpu/cuda_backend.cpp gpu/bilateral.cu gpu/color.cu gpu/edges.cu gpu/histogram.cu gpu/hog_describe.cu
    gpu/hog_score.cu gpu/integral.cu gpu/measures.cu gpu/rank_filters.cu gpu/resample.cu gpu/separable.cu
    gpu/simple_ops.cu)
  target_link_libraries(framelane_kernels PUBLIC CUDA::cudart_static)
else()
  target_sources(framelane_kernels PRIVATE no_cuda.cpp)
endif()
