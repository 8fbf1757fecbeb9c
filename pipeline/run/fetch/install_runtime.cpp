// ONNX Runtime comes from its makers' wheels.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "kernels/error.hpp"
#include "pipeline/inference/store.hpp"
#include "pipeline/run/fetch/pip.hpp"

namespace framelane::fetch {
namespace {

namespace fs = std::filesystem;

struct RuntimeBuild {
    std::string_view description;
    std::vector<std::string> wheels;
};

RuntimeBuild runtime_build(int cuda_version) {
    // `inference::runtime_for` knows which cards this release has code for.
    if (cuda_version == 13)
        return {"for CUDA 13, with NVIDIA's libraries under NVIDIA's licence (1.7 GB on the disk)",
                {"onnxruntime-gpu==1.32.0", "nvidia-cuda-runtime==13.0.*", "nvidia-cuda-nvrtc==13.0.*",
                 "nvidia-cublas==13.1.*", "nvidia-curand==10.4.0.*", "nvidia-cudnn-cu13==9.19.*"}};
    // Later releases are built only for CUDA 13.
    if (cuda_version == 12)
        return {
            "for CUDA 12, with NVIDIA's libraries under NVIDIA's licence (3 GB on the disk)",
            {"onnxruntime-gpu==1.26.0", "nvidia-cuda-runtime-cu12==12.8.*", "nvidia-cuda-nvrtc-cu12==12.8.*",
             "nvidia-nvjitlink-cu12==12.8.*", "nvidia-cublas-cu12==12.8.*", "nvidia-curand-cu12==10.3.9.*",
             "nvidia-cufft-cu12==11.3.3.*", "nvidia-cudnn-cu12==9.10.*"}};
    return {"for the CPU (about 25 MB)", {"onnxruntime==1.32.0"}};
}

}  // namespace

void install_runtime(int cuda_version, const Context& context) {
    const RuntimeBuild build = runtime_build(cuda_version);
    const fs::path folder = inference::runtime_folder(cuda_version);
    const fs::path draft = folder.parent_path() / ".draft";
    const auto refuse = [&](std::string_view reason) {
        throw Error(
            fmt::format("cannot get ONNX Runtime: {}. Unzip the wheels {} into {}, or name its library in "
                        "FRAMELANE_ONNXRUNTIME",
                        reason, fmt::join(build.wheels, " "), folder.string()));
    };
    if (context.is_offline) refuse("--offline forbids it");

    const FileDescriptor lock = lock_folder(folder.parent_path(), context);
    if (inference::installed_runtime(cuda_version)) return;
    context.log.note(fmt::format("downloading ONNX Runtime {} into {}", build.description, folder.string()));
    std::error_code ignored;
    try {
        remove_all(draft);
        create_directory(draft);
        unpack_wheels(build.wheels, draft / "whole", draft, lock, context);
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
