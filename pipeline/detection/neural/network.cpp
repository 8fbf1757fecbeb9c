#include "pipeline/detection/neural/network.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane::neural {

Network::Run Network::start(Backend& backend, const Picture& picture, const Placement& placement,
                            float threshold) const {
    std::shared_ptr<Lanes> lanes = lanes_for(backend, placement.input);
    return {lanes, lanes->submit(backend, picture, placement.content, threshold)};
}

Network::Run Network::start_once(Backend& backend, const Picture& picture, const Placement& placement,
                                 float threshold) const {
    // A picture is never written again, so its place in memory stands for its content.
    const auto answers = [&](const KeptRun& kept) {
        return kept.picture.data == picture.data && kept.picture.size == picture.size &&
               kept.placement.input == placement.input && kept.placement.content == placement.content &&
               kept.threshold <= threshold;
    };
    {
        const std::lock_guard lock(mutex_);
        std::erase_if(kept_, [](const KeptRun& kept) { return kept.picture_memory.expired(); });
        if (const auto kept = std::ranges::find_if(kept_, answers); kept != kept_.end()) return kept->run;
    }
    Run run = start(backend, picture, placement, threshold);
    const std::lock_guard lock(mutex_);
    kept_.push_back({picture.owner, picture, placement, threshold, run});
    return run;
}

std::string Network::fallback_reason() const {
    const std::lock_guard lock(mutex_);
    return fallback_reason_;
}

std::shared_ptr<Lanes> Network::lanes_for(const Backend& backend, Size size) const {
    // A folder of photos has many sizes, and the lanes of each hold much memory.
    constexpr ptrdiff_t most_sizes_per_device = 6;
    const std::optional<CudaHandles> gpu = backend.cuda_handles();
    const int device = gpu ? gpu->device : -1;
    const int threads = gpu ? 0 : backend.host_threads();
    const std::lock_guard lock(lanes_mutex_);
    const auto found = std::ranges::find_if(open_, [&](const OpenLanes& open) {
        return open.device == device && open.threads == threads && open.size == size;
    });
    if (found != open_.end()) {
        open_.splice(open_.begin(), open_, found);
    } else {
        if (std::ranges::count(open_, device, &OpenLanes::device) >= most_sizes_per_device)
            open_.erase(std::prev(
                std::ranges::find(open_.rbegin(), open_.rend(), device, &OpenLanes::device).base()));
        open_.push_front({device, threads, size, open_lanes(backend, size)});
    }
    return open_.front().lanes;
}

std::unique_ptr<Lanes> Network::open_lanes(const Backend& backend, Size size) const {
    std::string gpu_failure;
    try {
        if (backend.cuda_handles()) return open_gpu_lanes(model_, size, backend);
    } catch (const Error& error) {
        gpu_failure = error.what();
    }
    try {
        std::unique_ptr<Lanes> lanes = open_cpu_lanes(model_, size, backend.host_threads());
        const std::lock_guard lock(mutex_);
        if (!gpu_failure.empty()) fallback_reason_ = gpu_failure;
        return lanes;
    } catch (const Error& error) {
        throw Error(fmt::format("{} does not run at {}x{}: {}", model_.signature().file.filename().string(),
                                size.width, size.height, error.what()));
    }
}

}  // namespace framelane::neural
