// Launching kernels so that each is set up while the one before it still runs, where the GPU can.
#pragma once

#include <cuda_runtime.h>

namespace framelane::core {

/// Every kernel that `launch` starts calls this before it touches memory that earlier work may use.
__device__ inline void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;\ngriddepcontrol.wait;" ::: "memory");
#endif
}

/// The same for a long chain of small kernels. Only the next one is set up meanwhile, since blocks that wait
/// take the room of other streams' work.
__device__ inline void await_earlier_layer() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;\ngriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

/// Errors show in `cudaGetLastError`, as those of a plain launch do.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream,
            const Arguments&... arguments) {
    // Code for an older architecture does not wait, even on a GPU that could.
    thread_local int asked_device = -1;
    thread_local bool waits = false;
    if (int device = 0; cudaGetDevice(&device) == cudaSuccess && device != asked_device) {
        cudaFuncAttributes compiled{};
        waits = cudaFuncGetAttributes(&compiled, kernel) == cudaSuccess && compiled.ptxVersion >= 90;
        asked_device = device;
    }
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &early, waits ? 1U : 0U};
    cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace framelane::core
