// ONNX Runtime comes from its makers' wheels.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "kernels/error.hpp"
#include "pipeline/base/assets.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/inference/store.hpp"
#include "pipeline/run/fetch/pip.hpp"

namespace framelane::fetch {

void install_runtime(int cuda_version, const Context& context) {
    namespace fs = std::filesystem;
    const auto pins = nlohmann::json::parse(read_text_file(assets_folder() / "runtimes.json", 1 << 16));
    const auto& build = pins.at("x86_64").at(
        cuda_version == inference::cpu_runtime ? "cpu" : fmt::format("cuda{}", cuda_version));
    const std::vector<std::string> wheels = build.at("wheels");
    const fs::path folder = inference::runtime_folder(cuda_version);
    const fs::path draft = folder.parent_path() / ".draft";
    const auto refuse = [&](std::string_view reason) {
        throw Error(
            fmt::format("cannot get ONNX Runtime: {}. Unzip the wheels {} into {}, or name its library in "
                        "FRAMELANE_ONNXRUNTIME",
                        reason, fmt::join(wheels, " "), folder.string()));
    };
    if (context.is_offline) refuse("--offline forbids it");

    const FileDescriptor lock = lock_folder(folder.parent_path(), context);
    if (inference::installed_runtime(cuda_version)) return;
    context.log.note(
        fmt::format("downloading ONNX Runtime {} into {}", build.value("description", ""), folder.string()));
    std::error_code ignored;
    try {
        remove_all(draft);
        create_directory(draft);
        unpack_wheels(wheels, draft / "whole", draft, lock, context);
        syncfs(lock.get());  // After a power cut, the folder must not look whole unless it is.
        remove_all(folder);
        rename(draft / "whole", folder);
    } catch (const std::exception& error) {
        remove_all(draft, ignored);
        if (context.stop.stop_requested()) throw Interrupted();
        refuse(error.what());
    }
    remove_all(draft, ignored);
}

}  // namespace framelane::fetch
