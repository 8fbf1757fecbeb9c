#include "pipeline/media/cameras.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "kernels/error.hpp"
#include "pipeline/file_descriptor.hpp"
#include "pipeline/media/sequence.hpp"
#include "pipeline/text.hpp"

namespace framelane::media {
namespace {

const char* format_name(uint32_t code) {
    switch (code) {
        case V4L2_PIX_FMT_MJPEG:
        case V4L2_PIX_FMT_JPEG: return "mjpeg";
        case V4L2_PIX_FMT_H264: return "h264";
        case V4L2_PIX_FMT_YUYV: return "yuyv422";
        case V4L2_PIX_FMT_UYVY: return "uyvy422";
        case V4L2_PIX_FMT_NV12: return "nv12";
        case V4L2_PIX_FMT_YUV420: return "yuv420p";
        case V4L2_PIX_FMT_RGB24: return "rgb24";
        case V4L2_PIX_FMT_BGR24: return "bgr24";
        case V4L2_PIX_FMT_GREY: return "gray";
        case V4L2_PIX_FMT_Y16: return "gray16le";
        default: return nullptr;
    }
}

void add_rates(int device, uint32_t code, CameraMode mode, std::vector<CameraMode>& modes) {
    v4l2_frmivalenum interval{.pixel_format = code,
                              .width = static_cast<uint32_t>(mode.width),
                              .height = static_cast<uint32_t>(mode.height)};
    for (; ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &interval) == 0; ++interval.index) {
        const v4l2_fract period =
            interval.type == V4L2_FRMIVAL_TYPE_DISCRETE ? interval.discrete : interval.stepwise.min;
        mode.rate = period.numerator == 0 ? 0 : 1.0 * period.denominator / period.numerator;
        modes.push_back(mode);
    }
    if (interval.index == 0) modes.push_back(mode);
}

std::vector<CameraMode> query_modes(int device) {
    std::vector<CameraMode> modes;
    for (v4l2_fmtdesc format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
         ioctl(device, VIDIOC_ENUM_FMT, &format) == 0; ++format.index) {
        const char* name = format_name(format.pixelformat);
        if (name == nullptr) continue;
        for (v4l2_frmsizeenum size{.pixel_format = format.pixelformat};
             ioctl(device, VIDIOC_ENUM_FRAMESIZES, &size) == 0; ++size.index) {
            const bool discrete = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
            add_rates(device, format.pixelformat,
                      {name, (format.flags & V4L2_FMT_FLAG_COMPRESSED) != 0,
                       static_cast<int>(discrete ? size.discrete.width : size.stepwise.max_width),
                       static_cast<int>(discrete ? size.discrete.height : size.stepwise.max_height)},
                      modes);
        }
    }
    return modes;
}

/// Nothing for a node that captures no video, such as a webcam's second one for metadata.
std::optional<Camera> query_camera(const std::string& path) {
    const FileDescriptor device(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    v4l2_capability capability{};
    if (!device || ioctl(device.get(), VIDIOC_QUERYCAP, &capability) != 0) {
        const std::string hint = errno == EACCES ? "; join the group 'video'" : "";
        return Camera{.path = path, .problem = std::strerror(errno) + hint};
    }
    if ((capability.device_caps & V4L2_CAP_VIDEO_CAPTURE) == 0) return std::nullopt;
    return Camera{path, reinterpret_cast<const char*>(capability.card), query_modes(device.get())};
}

}  // namespace

std::vector<Camera> list_cameras() {
    const SequencePattern nodes{"/dev", "video"};
    std::vector<Camera> cameras;
    for (const int64_t number : nodes.existing())
        if (auto camera = query_camera(nodes.file(number))) cameras.push_back(std::move(*camera));
    return cameras;
}

Camera find_camera(const std::string& name) {
    std::optional<Camera> camera;
    if (constexpr std::string_view prefix = "camera:"; name.starts_with(prefix)) {
        const auto cameras = list_cameras();
        const double number = parse_number(name.substr(prefix.size())).value_or(-1);
        if (number < 0 || number >= static_cast<double>(cameras.size()))
            throw Error(
                fmt::format("{}: no such camera; this machine has {}, counted from 0", name, cameras.size()));
        camera = cameras[static_cast<size_t>(number)];
    } else {
        camera = query_camera(name);
    }
    if (!camera)
        throw Error(name + ": this device captures no video; 'framelane devices' lists those that do");
    if (!camera->problem.empty()) throw Error(name + ": " + camera->problem);
    return *camera;
}

CameraMode choose_mode(std::span<const CameraMode> modes, CameraWish wish) {
    std::vector<CameraMode> fitting;
    std::string offered;
    for (const CameraMode& mode : modes) {
        offered += (offered.empty() ? "" : ", ") + mode_text(mode);
        const bool size_fits = wish.width == 0 || (mode.width == wish.width && mode.height == wish.height);
        if (size_fits && (wish.rate == 0 || std::abs(mode.rate - wish.rate) < 0.5)) fitting.push_back(mode);
    }
    if (fitting.empty()) throw Error("the camera has no such mode; it offers " + offered);
    static constexpr double fluid_rate = 24;
    return std::ranges::max(fitting, {}, [](const CameraMode& mode) {
        return std::tuple(std::min(mode.rate, fluid_rate), mode.width * mode.height, mode.rate,
                          !mode.compressed);
    });
}

std::string mode_text(const CameraMode& mode) {
    return fmt::format("{}x{} at {:.4g} fps ({})", mode.width, mode.height, mode.rate, mode.format);
}

}  // namespace framelane::media
