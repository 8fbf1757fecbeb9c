#include "pipeline/run/fetch/fetch.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/detection/neural/store.hpp"
#include "pipeline/libav/digest.hpp"

namespace framelane::fetch {
namespace {

bool has_runtime_for(const Backend& backend) {
    if (neural::named_runtime() || !backend.cuda_handles()) return neural::find_runtime().has_value();
    return neural::installed_runtime(neural::runtime_for_gpu()) || neural::installed_runtime(12);
}

bool is_as_published(const std::filesystem::path& file, const neural::PublishedModel& model) {
    if (std::error_code ignored; std::cmp_not_equal(file_size(file, ignored), model.bytes)) return false;
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    return sha256_of(content.view()) == model.sha256;
}

std::filesystem::path get_model(const neural::PublishedModel& model, const Context& context) {
    std::filesystem::path stored = neural::stored_path(model);
    if (const auto found = neural::find_published(model)) {
        if (is_as_published(*found, model)) return *found;
        context.log.warn(
            fmt::format("{} is not the published {}, as its SHA-256 differs", found->string(), model.name));
        if (*found != stored) return *found;  // The user's own folder is the user's choice.
    }
    try {
        if (context.is_offline) throw Error("--offline forbids it");
        const FileDescriptor lock = lock_folder(stored.parent_path(), context);
        if (is_as_published(stored, model)) return stored;
        const std::string folder =
            environment_variable("FRAMELANE_MIRROR").value_or(std::string(model.folder_url));
        context.log.note(fmt::format("downloading {} ({:.1f} MB) to {}", model.name,
                                     1e-6 * static_cast<double>(model.bytes), stored.string()));
        download({std::string(model.name),
                  fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", model.file),
                  std::string(model.sha256), model.bytes},
                 stored, context);
        return stored;
    } catch (const Interrupted&) {
        throw;
    } catch (const Error& error) {
        throw Error(fmt::format("cannot download the model {}: {}; {}", model.name, error.what(),
                                neural::how_to_place(model)));
    }
}

}  // namespace

std::vector<std::string> needs_of(const Chain& chain) {
    std::vector<std::string> names;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled || !stage.type->runs_network) continue;
        if (names.empty()) names.emplace_back(runtime_name);
        const auto& model = std::get<std::string>(stage.values.front());
        if (neural::published_model(model) != nullptr && std::ranges::count(names, model) == 0)
            names.push_back(model);
    }
    return names;
}

std::vector<std::string> missing_for(const Chain& chain, const Backend& backend) {
    std::vector<std::string> names = needs_of(chain);
    std::erase_if(names, [&](const std::string& name) {
        return name == runtime_name ? has_runtime_for(backend)
                                    : neural::find_published(*neural::published_model(name)).has_value();
    });
    return names;
}

std::filesystem::path get(std::string_view name, const Backend& backend, const Context& context) {
    if (const neural::PublishedModel* model = neural::published_model(name))
        return get_model(*model, context);
    if (!has_runtime_for(backend))
        install_runtime(backend.cuda_handles() ? neural::runtime_for_gpu() : neural::cpu_runtime, context);
    const auto library = neural::find_runtime();
    if (!library) throw Error("pip installed ONNX Runtime without its library");
    return *library;
}

void provide(const Chain& chain, const Backend& backend, const Context& context) {
    for (const std::string& name : needs_of(chain)) {
        if (name != runtime_name) {
            get(name, backend, context);
        } else if (environment_variable("FRAMELANE_FETCH_RUNTIME")) {
            try {
                get(name, backend, context);
            } catch (const Error& error) {
                // One for the CPU still does the job.
                if (context.stop.stop_requested() || !neural::find_runtime()) throw;
                context.log.warn(error.what());
            }
        }
    }
}

}  // namespace framelane::fetch
