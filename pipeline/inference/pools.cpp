#include "pipeline/inference/pools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pipeline/inference/builtin/builtin_context.hpp"
#include "pipeline/inference/onnxruntime/runtime_context.hpp"

namespace framelane::inference {
namespace {

/// Ours need fewer, because they take batches.
constexpr size_t most_builtin_contexts = 4, most_runtime_contexts = 8;

}  // namespace

void Pools::refuse_builtin(const std::string& reason) const {
    throw Error(fmt::format("--inference builtin cannot run {}, because {}", model_.name(), reason));
}

void Pools::check(const Backend& backend) const {
    const bool has_gpu = backend.cuda_handles().has_value();
    if (backend.inference == Inference::builtin && !has_gpu) refuse_builtin("our kernels need a GPU");
    if (backend.inference == Inference::builtin && !model_.unsupported().empty())
        refuse_builtin(model_.unsupported());
    if (!has_gpu || backend.inference == Inference::onnxruntime) Runtime::get();
}

std::shared_ptr<const OpenPool> Pools::pool_for(const Backend& backend, Size size, Inference choice) const {
    // A folder of photos has many sizes, and the contexts of each hold much memory. One search of a turned
    // picture can need this much.
    constexpr int most_sizes_per_device = 10;
    constexpr int64_t most_pixels_per_device = 36'000'000;
    const std::optional<CudaHandles> gpu = backend.cuda_handles();
    const Key key{gpu ? gpu->device : -1, gpu ? 0 : backend.host_threads(), size, choice};
    std::shared_ptr<Entry> entry;
    std::vector<std::shared_ptr<Entry>> oldest;  // Closing them takes a while, so that comes after the lock.
    {
        const std::lock_guard lock(mutex_);
        if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end())
            entries_.splice(entries_.begin(), entries_, found);
        else
            entries_.push_front(std::make_shared<Entry>(key));
        entry = entries_.front();
        int sizes = 0;
        int64_t pixels = 0;
        for (const auto& each : entries_) {
            if (each->key.device != key.device) continue;
            pixels += each->key.size.area();
            if (++sizes > most_sizes_per_device || (pixels > most_pixels_per_device && each != entry))
                oldest.push_back(each);
        }
        for (const auto& each : oldest) entries_.remove(each);
    }
    oldest.clear();
    const std::lock_guard opening(entry->opening);
    if (!entry->open.pool) entry->open = open(backend, size, choice);
    return {entry, &entry->open};
}

OpenPool Pools::open(const Backend& backend, Size size, Inference choice) const {
    const bool has_gpu = backend.cuda_handles().has_value();
    OpenPool result{.inference = Inference::onnxruntime};
    try {
        if (has_gpu && choice != Inference::onnxruntime)
            return {open_gpu_pool(builtin_contexts(model_.plan(size, wanted_), backend),
                                  most_builtin_contexts, backend)};
    } catch (const Unsupported& reason) {
        if (choice == Inference::builtin) refuse_builtin(reason.what());
        result.unsupported = reason.what();
        model_.require_runtime(result.unsupported);
    }
    try {
        if (has_gpu)
            result.pool = open_gpu_pool(runtime_contexts(model_, size, 1), most_runtime_contexts, backend);
    } catch (const Error& error) {
        result.gpu_failure = error.what();
    }
    try {
        const auto contexts_with = [&](int threads) { return runtime_contexts(model_, size, threads); };
        if (!result.pool) result.pool = open_cpu_pool(contexts_with, backend.host_threads(), size);
    } catch (const Error& error) {
        throw Error(fmt::format("{} does not run at {}x{}: {}", model_.name(), size.width, size.height,
                                error.what()));
    }
    return result;
}

}  // namespace framelane::inference
