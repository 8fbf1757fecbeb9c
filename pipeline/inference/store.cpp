#include "pipeline/inference/store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/devices.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/user_folders.hpp"

namespace framelane::inference {

namespace fs = std::filesystem;

std::vector<std::string_view> published_names() {
    std::vector<std::string_view> names(published_models.size());
    std::ranges::transform(published_models, names.begin(), &PublishedModel::name);
    return names;
}

const PublishedModel* published_model(std::string_view name) {
    const auto* found = std::ranges::find(published_models, name, &PublishedModel::name);
    return found == published_models.end() ? nullptr : found;
}

fs::path stored_path(const PublishedModel& model) {
    return data_folder() / "models" / model.file;
}

std::optional<fs::path> find_published(const PublishedModel& model) {
    std::error_code ignored;
    if (const auto folder = environment_variable("FRAMELANE_MODELS"))
        if (fs::path own = fs::path(*folder) / model.file; is_regular_file(own, ignored)) return own;
    if (is_regular_file(stored_path(model), ignored)) return stored_path(model);
    return std::nullopt;
}

fs::path model_file(const std::string& name_or_path) {
    if (const PublishedModel* model = published_model(name_or_path)) {
        if (const auto file = find_published(*model)) return *file;
        throw Error(fmt::format("the model {0} is not here yet; run 'framelane fetch {0}', or {1}",
                                model->name, how_to_place(*model)));
    }
    return users_file("model", name_or_path, published_names());
}

std::string how_to_place(const PublishedModel& model) {
    return fmt::format("put {} into {} or into a folder that FRAMELANE_MODELS names{}", model.url,
                       stored_path(model).parent_path().string(),
                       model.url.ends_with(model.file) ? "" : fmt::format(", as {}", model.file));
}

int runtime_for(int driver_cuda, const std::vector<GpuInfo>& gpus) {
    if (driver_cuda < 12) return cpu_runtime;
    // The build for CUDA 13 has code only for these, and no PTX. That for CUDA 12 has PTX for later cards.
    const auto has_code = [](const GpuInfo& gpu) {
        const int card = gpu.compute_capability;
        return card == 75 || card / 10 == 8 || card == 90 || card == 120;
    };
    return driver_cuda >= 13 && std::ranges::all_of(gpus, has_code) ? 13 : 12;
}

int runtime_for_gpu() {
    try {
        return runtime_for(driver_cuda_version(), list_gpus());
    } catch (const Error&) {
        return cpu_runtime;
    }
}

fs::path runtime_folder(int cuda_version) {
    return data_folder() / "onnxruntime" /
           (cuda_version == cpu_runtime ? "cpu" : fmt::format("cuda{}", cuda_version));
}

std::optional<fs::path> installed_runtime(int cuda_version) {
    std::error_code ignored;
    for (const auto& entry :
         fs::directory_iterator(runtime_folder(cuda_version) / "onnxruntime/capi", ignored))
        if (entry.path().filename().string().starts_with("libonnxruntime.so")) return entry.path();
    return std::nullopt;
}

std::optional<fs::path> named_runtime() {
    return environment_variable("FRAMELANE_ONNXRUNTIME");
}

std::optional<fs::path> find_runtime() {
    if (auto named = named_runtime()) return named;
    // A driver runs older builds too, and every build runs on the CPU. The cards are asked only if there is a
    // choice.
    const bool takes_13 = installed_runtime(12) ? installed_runtime(13) && runtime_for_gpu() == 13
                                                : driver_cuda_version() >= 13;
    for (const int version : {takes_13 ? 13 : 12, cpu_runtime, 13})
        if (auto library = installed_runtime(version)) return library;
    return std::nullopt;
}

}  // namespace framelane::inference
