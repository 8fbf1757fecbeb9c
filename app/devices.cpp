#include "kernels/devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "kernels/error.hpp"
#include "pipeline/input/camera/cameras.hpp"
#include "pipeline/libav/hardware_codecs.hpp"

namespace framelane::app {
namespace {

std::string listed(const std::vector<std::string>& names, std::string_view if_none) {
    return names.empty() ? std::string(if_none) : fmt::format("{}", fmt::join(names, ", "));
}

std::string describe_nvenc(const Backend& backend) {
    try {
        return listed(nvenc_codecs(*backend.cuda_handles()), "");
    } catch (const Error& error) {
        return fmt::format("none: {}", error.what());
    }
}

std::string describe_gpus() {
    std::vector<GpuInfo> gpus;
    try {
        gpus = list_gpus();
    } catch (const Error& error) {
        return fmt::format("GPU    none: {}\nNVDEC  none: it needs a GPU\nNVENC  none: it needs a GPU\n",
                           error.what());
    }
    std::string text, encoders;
    for (int device = 0; device < std::ssize(gpus); ++device) {
        const GpuInfo& gpu = gpus[device];
        text += fmt::format("GPU {}  {}, compute capability {}.{}, {} GiB\n", device, gpu.name,
                            gpu.compute_capability / 10, gpu.compute_capability % 10,
                            (gpu.memory_bytes + (1 << 29)) >> 30);
        try {
            encoders += fmt::format("NVENC  {}{}\n", gpus.size() > 1 ? fmt::format("GPU {}: ", device) : "",
                                    describe_nvenc(*open_cuda_backend(device)));
        } catch (const Error& error) {
            text += fmt::format("       cannot be used: {}\n", error.what());
        }
    }
    return text + fmt::format("NVDEC  {}\n{}",
                              listed(nvdec_codecs(),
                                     "none: the driver's libnvcuvid or FFmpeg's support for it is missing"),
                              encoders.empty() ? "NVENC  none: it needs a GPU\n" : encoders);
}

std::string describe_cameras() {
    std::string text;
    int number = 0;
    for (const Camera& camera : list_cameras()) {
        text += fmt::format("camera:{}  {} {}\n", number++, camera.path,
                            camera.problem.empty() ? camera.name : "cannot be used: " + camera.problem);
        for (const CameraMode& mode : camera.modes)
            text += fmt::format("       {}{}\n", mode_text(mode),
                                mode == choose_mode(camera.modes, {}) ? ", the default" : "");
        if (!camera.size_range.empty()) text += fmt::format("       {}\n", camera.size_range);
    }
    return text.empty() ? "Camera none: there is no /dev/video device\n" : text;
}

}  // namespace

void list_devices() {
    print_data(fmt::format("CPU    {}\n{}{}", open_cpu_backend()->description(), describe_gpus(),
                           describe_cameras()));
}

}  // namespace framelane::app
