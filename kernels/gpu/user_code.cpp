// A user's kernel is a cubin. The runtime can load one only from CUDA 12.8 on, so the driver does it.
#include "kernels/gpu/cuda_backend.hpp"
#include "kernels/gpu/driver.hpp"

namespace framelane::gpu {

std::string CudaBackend::code_target() const {
    int major = 0, minor = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device_));
    check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device_));
    return "sm_" + std::to_string(major) + std::to_string(minor);
}

void* CudaBackend::load_code(const std::string& file) {
    check(cudaSetDevice(device_));
    void *module = nullptr, *entry = nullptr;
    call_driver("cuModuleLoad", &module, file.c_str());
    call_driver("cuModuleGetFunction", &entry, module, "framelane_entry");
    return entry;
}

void CudaBackend::run_code(void* entry, const CodeArguments& arguments) {
    constexpr unsigned across = CodeArguments::threads_across, down = CodeArguments::threads_down;
    const auto columns = ceil_div<unsigned>(arguments.input.width, across);
    const auto rows = ceil_div<unsigned>(arguments.input.height, down * CodeArguments::rows_per_thread);
    const void* parameters[] = {&arguments};
    void** const no_extras = nullptr;
    call_driver("cuLaunchKernel", entry, columns, rows, 1U, across, down, 1U, 0U, stream(), &parameters[0],
                no_extras);
}

}  // namespace framelane::gpu
