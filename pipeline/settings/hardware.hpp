#pragma once

#include "kernels/backend.hpp"
#include "pipeline/base/log.hpp"
#include "pipeline/base/option.hpp"

namespace framelane {

enum class BackendChoice : uint8_t { automatic, cuda, cpu };

/// The options that say what a run runs on.
struct HardwareSpec {
    BackendChoice backend = BackendChoice::automatic;
    Inference inference = Inference::automatic;
    std::optional<int> device;
    int threads = 0;

    static void declare(Options<HardwareSpec>& options);

    /// Announces a fallback to the CPU, or with `needs_gpu` throws `Error` instead.
    std::unique_ptr<Backend> open(const Log& log, bool needs_gpu) const;
    /// Returns a backend for each other GPU, unless one was named or `first` is the CPU.
    std::vector<std::unique_ptr<Backend>> open_others(const Backend& first, const Log& log) const;
};

}  // namespace framelane
