// Finding and opening backends.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/backend.hpp"

namespace framelane {

struct GpuInfo {
    std::string name;
    int compute_capability = 0;  ///< 90 for 9.0.
    size_t memory_bytes = 0;
};

/// The newest CUDA that the driver runs, such as 13. It is 0 without a driver, and in a build without CUDA.
int driver_cuda_version();

/// Throws `Error` with the reason if there is none: no card, no driver, or a build without CUDA.
std::vector<GpuInfo> list_gpus();

/// Throws `Error` with the reason if that GPU cannot be used.
std::unique_ptr<Backend> open_cuda_backend(int device = 0);

/// Using a backend makes its GPU the calling thread's current one. Dropping this brings back the former.
std::shared_ptr<void> keep_current_gpu();

/// With 0 `threads`, one per core.
std::unique_ptr<Backend> open_cpu_backend(int threads = 0);

}  // namespace framelane
