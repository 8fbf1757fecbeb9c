#include "pipeline/settings/hardware.hpp"

#include "kernels/devices.hpp"
#include "kernels/embedded.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/value_forms.hpp"

namespace framelane {

void HardwareSpec::declare(Options<HardwareSpec>& options) {
    constexpr unsigned all = frontend::view | frontend::serve | frontend::reader | frontend::chain;
    options.begin_group("Hardware", all);
    options.add(&HardwareSpec::backend, forms::choice<BackendChoice>({"auto", "cuda", "cpu"}),
                {.name = "backend", .help = "Where stages run", .frontends = all | frontend::fetch});
    options.add(
        &HardwareSpec::inference, forms::choice<Inference>({"auto", "builtin", "onnxruntime"}),
        {.name = "inference",
         .help = "What runs a network; auto takes our own kernels on a GPU if they know every layer"});
    options.add(&HardwareSpec::device, forms::integer(0, 1023),
                {.name = "device", .placeholder = "N", .help = "Which GPU, from 0"});
    options.add(
        &HardwareSpec::threads, forms::integer(0, 4096),
        {.name = "threads", .placeholder = "N", .help = "Of the CPU backend (default: one per core)"});
}

std::unique_ptr<Backend> HardwareSpec::open(const Log& log, bool needs_gpu) const {
    std::unique_ptr<Backend> opened;
    bool has_gpu = false;
    try {
        has_gpu = backend != BackendChoice::cpu && !list_gpus().empty();
        if (backend != BackendChoice::cpu) opened = open_cuda_backend(device.value_or(0));
    } catch (const Error& error) {
        if (needs_gpu || backend == BackendChoice::cuda || (has_gpu && device))
            throw Error(std::string("cannot use CUDA: ") + error.what());
        // Having no card is ordinary. Having one that fails is worth looking into.
        // Inside another program, notes are seldom shown, so there a driver is enough.
        (has_gpu || (is_embedded && driver_cuda_version() > 0) ? log.warn : log.note)(
            std::string("running on the CPU, because ") + error.what());
    }
    if (!opened) opened = open_cpu_backend(threads);
    opened->inference = inference;
    return opened;
}

std::vector<std::unique_ptr<Backend>> HardwareSpec::open_others(const Backend& first, const Log& log) const {
    std::vector<std::unique_ptr<Backend>> backends;
    const int gpus = device || !first.cuda_handles() ? 0 : static_cast<int>(list_gpus().size());
    for (int other = 1; other < gpus; ++other) {
        try {
            backends.emplace_back(open_cuda_backend(other))->inference = inference;
        } catch (const Error& error) {
            log.warn("leaving out GPU " + std::to_string(other) + ", because " + error.what());
        }
    }
    return backends;
}

}  // namespace framelane
