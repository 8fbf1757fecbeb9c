#include "app/commands.hpp"
#include "kernels/devices.hpp"
#include "kernels/embedded.hpp"
#include "kernels/error.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane::app {

Chain PipelineOptions::make_chain(bool allows_code) const {
    Chain result;
    if (!is_plain) result = chain ? parse_chain(*chain) : load_preset(find_preset(preset));
    if (!chain && !allows_code) refuse_code(result, find_preset(preset));
    for (const std::string& assignment : overrides) apply_override(result, assignment);
    if (watch && !names_preset && code_files(result).empty())
        throw UsageError("--watch requires --preset, or a kernel with a file of yours");
    return result;
}

std::optional<PresetWatcher> PipelineOptions::make_watcher(bool allows_code) const {
    if (!watch || chain) return std::nullopt;
    return PresetWatcher(find_preset(preset), overrides, allows_code);
}

fetch::Context PipelineOptions::fetch_context(Console& console, const std::stop_token& stop) const {
    return {console.log(), [&console](const std::string& line) { console.show_status(line); }, stop, offline};
}

std::unique_ptr<Backend> PipelineOptions::open_backend(const Log& log) const {
    std::unique_ptr<Backend> opened = open_device(log);
    opened->inference = inference;
    return opened;
}

std::unique_ptr<Backend> PipelineOptions::open_device(const Log& log) const {
    if (backend == BackendChoice::cpu) return open_cpu_backend(threads);
    bool has_gpu = false;
    try {
        has_gpu = !list_gpus().empty();
        return open_cuda_backend(device.value_or(0));
    } catch (const Error& error) {
        const bool insists =
            backend == BackendChoice::cuda || (has_gpu && device) || input.decoder == DecoderChoice::nvdec;
        if (insists) throw Error(std::string("cannot use CUDA: ") + error.what());
        // Having no card is ordinary. Having one that fails is worth looking into.
        // A guest's notes are seldom shown, so there a driver is enough.
        (has_gpu || (is_embedded && driver_cuda_version() > 0) ? log.warn : log.note)(
            std::string("running on the CPU, because ") + error.what());
    }
    return open_cpu_backend(threads);
}

std::vector<std::unique_ptr<Backend>> PipelineOptions::open_all_backends(const Log& log) const {
    std::vector<std::unique_ptr<Backend>> backends;
    backends.push_back(open_backend(log));
    const int gpus = device || !backends.front()->cuda_handles() ? 0 : static_cast<int>(list_gpus().size());
    for (int other = 1; other < gpus; ++other) {
        try {
            backends.emplace_back(open_cuda_backend(other))->inference = inference;
        } catch (const Error& error) {
            log.warn("leaving out GPU " + std::to_string(other) + ", because " + error.what());
        }
    }
    return backends;
}

}  // namespace framelane::app
