#include "pipeline/run/fetch/fetch.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/inference/model.hpp"
#include "pipeline/inference/store.hpp"
#include "pipeline/libav/digest.hpp"

namespace framelane::fetch {
namespace {

bool has_runtime_for(const Backend& backend) {
    if (inference::named_runtime() || !backend.cuda_handles()) return inference::find_runtime().has_value();
    return inference::installed_runtime(inference::runtime_for_gpu()) || inference::installed_runtime(12);
}

bool is_as_published(const std::filesystem::path& file, const inference::PublishedModel& model) {
    if (std::error_code ignored; std::cmp_not_equal(file_size(file, ignored), model.bytes)) return false;
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    return sha256_of(content.view()) == model.sha256;
}

std::filesystem::path get_model(const inference::PublishedModel& model, const Context& context) {
    std::filesystem::path stored = inference::stored_path(model);
    if (const auto found = inference::find_published(model)) {
        if (is_as_published(*found, model)) return *found;
        context.log.warn(
            fmt::format("{} is not the published {}, as its SHA-256 differs", found->string(), model.name));
        if (*found != stored) return *found;  // The user's own folder is the user's choice.
    }
    try {
        if (context.is_offline) throw Error("--offline forbids it");
        const FileDescriptor lock = lock_folder(stored.parent_path(), context);
        if (is_as_published(stored, model)) return stored;
        std::string url(model.url);
        if (const auto mirror = environment_variable("FRAMELANE_MIRROR"))
            url = fmt::format("{}{}{}", *mirror, mirror->ends_with('/') ? "" : "/", model.file);
        context.log.note(fmt::format("downloading {} ({:.1f} MB) to {}", model.name,
                                     1e-6 * static_cast<double>(model.bytes), stored.string()));
        download({std::string(model.name), url, std::string(model.sha256), model.bytes}, stored, context);
        return stored;
    } catch (const Interrupted&) {
        throw;
    } catch (const Error& error) {
        throw Error(fmt::format("cannot download the model {}: {}; {}", model.name, error.what(),
                                inference::how_to_place(model)));
    }
}

/// The published models that the chain uses, after the runtime if it needs that.
std::vector<std::string> needs_of(const Chain& chain, const Backend& backend) {
    std::vector<std::string> names = models_of(chain);
    const bool has_gpu = backend.cuda_handles().has_value();
    const bool needs_runtime =
        backend.inference != Inference::builtin && std::ranges::any_of(names, [&](const std::string& name) {
            return !has_gpu || backend.inference == Inference::onnxruntime ||
                   (inference::published_model(name) == nullptr && inference::Model::needs_runtime(name));
        });
    std::erase_if(names, [](const std::string& name) { return inference::published_model(name) == nullptr; });
    if (needs_runtime) names.emplace(names.begin(), runtime_name);
    return names;
}

}  // namespace

std::vector<std::string> models_of(const Chain& chain) {
    std::vector<std::string> models;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled || !stage.type->runs_network) continue;
        const auto& model = std::get<std::string>(stage.values.front());
        if (std::ranges::count(models, model) == 0) models.push_back(model);
    }
    return models;
}

std::vector<std::string> missing_for(const Chain& chain, const Backend& backend) {
    std::vector<std::string> names = needs_of(chain, backend);
    std::erase_if(names, [&](const std::string& name) {
        return name == runtime_name
                   ? has_runtime_for(backend)
                   : inference::find_published(*inference::published_model(name)).has_value();
    });
    return names;
}

std::filesystem::path get(std::string_view name, const Backend& backend, const Context& context) {
    if (const inference::PublishedModel* model = inference::published_model(name))
        return get_model(*model, context);
    if (!has_runtime_for(backend))
        install_runtime(backend.cuda_handles() ? inference::runtime_for_gpu() : inference::cpu_runtime,
                        context);
    const auto library = inference::find_runtime();
    if (!library) throw Error("pip installed ONNX Runtime without its library");
    return *library;
}

void provide(const Chain& chain, const Backend& backend, const Context& context) {
    for (const std::string& name : needs_of(chain, backend)) {
        if (name != runtime_name) {
            get(name, backend, context);
        } else if (environment_variable("FRAMELANE_FETCH_RUNTIME")) {
            try {
                get(name, backend, context);
            } catch (const Error& error) {
                // One for the CPU still does the job.
                if (context.stop.stop_requested() || !inference::find_runtime()) throw;
                context.log.warn(error.what());
            }
        }
    }
    context.on_progress("");
}

}  // namespace framelane::fetch
