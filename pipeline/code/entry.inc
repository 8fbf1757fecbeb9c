// Calls a user's kernel for each pixel. It is compiled after the kernel.
namespace framelane::detail {

struct Results {
    unsigned color;
    float measure;
};

inline Results results_at(const CodeArguments& arguments, int x, int y) {
    // Each call gets its own variables, so that none depends on the order of the pixels.
    Results results{};
#if FRAMELANE_HAS_PIXEL
    results.color = to_word(Kernel{{arguments}}.pixel(x, y));
#endif
#if FRAMELANE_HAS_MEASURE
    const float measure = Kernel{{arguments}}.measure(x, y);
    results.measure = measure - measure == 0 ? measure : 0;
#endif
    return results;
}

inline void store(const CodeArguments& arguments, int x, int y, Results results) {
#if FRAMELANE_HAS_PIXEL
    (static_cast<unsigned*>(arguments.output.data) + y * arguments.output.stride)[x] = results.color;
#endif
#if FRAMELANE_HAS_MEASURE
    (static_cast<float*>(arguments.measures.data) + y * arguments.measures.stride)[x] = results.measure;
#endif
}

#ifdef __CUDACC__

extern "C" __global__ void __launch_bounds__(CodeArguments::threads_across * CodeArguments::threads_down)
framelane_entry(const __grid_constant__ CodeArguments arguments) {
    constexpr int rows = CodeArguments::rows_per_thread;
    const int x = blockIdx.x * blockDim.x + threadIdx.x, top = (blockIdx.y * blockDim.y + threadIdx.y) * rows;
    const int last = arguments.input.height - 1;
    if (x >= arguments.input.width || top > last) return;
    // All loads are issued before the first store.
    Results results[rows];
#pragma unroll
    for (int i = 0; i < rows; ++i) results[i] = results_at(arguments, x, min(top + i, last));
#pragma unroll
    for (int i = 0; i < rows; ++i) store(arguments, x, min(top + i, last), results[i]);
}

#else

extern "C" __attribute__((visibility("default"), flatten)) void framelane_entry(CodeArguments arguments, int top, int bottom) {
    for (int y = top; y < bottom; ++y) {
#pragma GCC ivdep
        for (int x = 0; x < arguments.input.width; ++x) store(arguments, x, y, results_at(arguments, x, y));
    }
}

#endif

}  // namespace framelane::detail
