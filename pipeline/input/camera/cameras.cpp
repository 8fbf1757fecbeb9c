#include "pipeline/input/camera/cameras.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "kernels/error.hpp"
#include "pipeline/base/file_descriptor.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/sequence.hpp"

namespace framelane {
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

double rate_of(v4l2_fract period) {
    return period.numerator == 0 ? 0 : 1.0 * period.denominator / period.numerator;
}

void add_rates(int device, uint32_t code, CameraMode mode, double wished_rate,
               std::vector<CameraMode>& modes) {
    const auto add = [&](double rate) {
        mode.rate = rate;
        modes.push_back(mode);
    };
    v4l2_frmivalenum interval{.pixel_format = code,
                              .width = static_cast<uint32_t>(mode.width),
                              .height = static_cast<uint32_t>(mode.height)};
    for (; ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &interval) == 0; ++interval.index) {
        if (interval.type == V4L2_FRMIVAL_TYPE_DISCRETE) {
            add(rate_of(interval.discrete));
            continue;
        }
        const double fastest = rate_of(interval.stepwise.min);
        const bool has_wish =
            wished_rate > 0 && wished_rate >= rate_of(interval.stepwise.max) && wished_rate < fastest;
        return add(has_wish ? wished_rate : fastest);
    }
    if (interval.index == 0) add(0);
}

std::vector<Size> sizes_within(const v4l2_frmsize_stepwise& range, CameraRequest wish) {
    const auto fits = [](uint32_t side, uint32_t least, uint32_t most, uint32_t step) {
        return side >= least && side <= most && (side == most || (side - least) % std::max(step, 1U) == 0);
    };
    const Size largest{static_cast<int>(range.max_width), static_cast<int>(range.max_height)};
    std::vector<Size> sizes;
    for (const Size size : {largest, {1920, 1080}, {1280, 720}, {640, 480}, {wish.width, wish.height}})
        if (size.area() > 0 && size.area() <= max_pixels && std::ranges::count(sizes, size) == 0 &&
            fits(size.width, range.min_width, range.max_width, range.step_width) &&
            fits(size.height, range.min_height, range.max_height, range.step_height))
            sizes.push_back(size);
    return sizes;
}

void query_modes(int device, CameraRequest wish, Camera& camera) {
    for (v4l2_fmtdesc format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
         ioctl(device, VIDIOC_ENUM_FMT, &format) == 0; ++format.index) {
        const char* name = format_name(format.pixelformat);
        if (name == nullptr) continue;
        const auto add = [&](Size size) {
            add_rates(device, format.pixelformat,
                      {name, (format.flags & V4L2_FMT_FLAG_COMPRESSED) != 0, size.width, size.height},
                      wish.rate, camera.modes);
        };
        for (v4l2_frmsizeenum size{.pixel_format = format.pixelformat};
             ioctl(device, VIDIOC_ENUM_FRAMESIZES, &size) == 0; ++size.index) {
            if (size.type == V4L2_FRMSIZE_TYPE_DISCRETE) {
                add({static_cast<int>(size.discrete.width), static_cast<int>(size.discrete.height)});
                continue;
            }
            const v4l2_frmsize_stepwise& range = size.stepwise;
            std::ranges::for_each(sizes_within(range, wish), add);
            camera.size_range = fmt::format("any size from {}x{} to {}x{}, in steps of {}x{}",
                                            range.min_width, range.min_height, range.max_width,
                                            range.max_height, range.step_width, range.step_height);
            break;
        }
    }
}

std::string link_to(const std::string& path) {
    std::error_code ignored;
    const std::filesystem::path node = std::filesystem::canonical(path, ignored);
    // `equivalent` refuses to compare devices.
    for (const auto& link : std::filesystem::directory_iterator("/dev/v4l/by-id", ignored))
        if (!node.empty() && canonical(link.path(), ignored) == node) return link.path().filename();
    return "";
}

/// Nothing for a node that captures no video, such as a webcam's second one for metadata.
std::optional<Camera> query_camera(const std::string& path, CameraRequest wish) {
    const FileDescriptor device(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    v4l2_capability capability{};
    if (!device || ioctl(device.get(), VIDIOC_QUERYCAP, &capability) != 0) {
        const std::string hint = errno == EACCES ? "; join the group 'video'" : "";
        return Camera{.path = path, .problem = std::strerror(errno) + hint};
    }
    if ((capability.device_caps & V4L2_CAP_VIDEO_CAPTURE) == 0) return std::nullopt;
    Camera camera{path, reinterpret_cast<const char*>(capability.card)};
    camera.identity = {camera.name, reinterpret_cast<const char*>(capability.bus_info), 0, link_to(path)};
    query_modes(device.get(), wish, camera);
    return camera;
}

Camera camera_named(const std::string& name, std::span<const Camera> cameras, CameraRequest wish) {
    if (constexpr std::string_view prefix = "camera:"; name.starts_with(prefix)) {
        const double number = parse_number(name.substr(prefix.size())).value_or(-1);
        if (number < 0 || number >= static_cast<double>(cameras.size()))
            throw Error(
                fmt::format("{}: no such camera; this machine has {}, counted from 0", name, cameras.size()));
        return cameras[static_cast<size_t>(number)];
    }
    std::error_code ignored;
    for (const Camera& camera : cameras)
        if (camera.path == std::filesystem::canonical(name, ignored)) return camera;
    if (std::optional<Camera> camera = query_camera(name, wish)) return *camera;
    throw Error(name + ": this device captures no video; 'framelane devices' lists those that do");
}

}  // namespace

std::vector<Camera> list_cameras(CameraRequest wish) {
    const SequencePattern nodes{"/dev", "video"};
    std::vector<Camera> cameras;
    for (const int64_t number : nodes.existing()) {
        std::optional<Camera> camera = query_camera(nodes.file(number), wish);
        if (!camera) continue;
        CameraIdentity& identity = camera->identity;
        for (const Camera& earlier : cameras)
            if (earlier.identity.model == identity.model && earlier.identity.port == identity.port)
                ++identity.function;
        cameras.push_back(std::move(*camera));
    }
    return cameras;
}

Camera CameraFinder::find(const std::string& name, CameraRequest wish) {
    std::vector<Camera> cameras = list_cameras(wish);
    if (!ours_) {
        Camera camera = camera_named(name, cameras, wish);
        if (!camera.problem.empty()) throw Error(name + ": " + camera.problem);
        ours_ = camera.identity;
        for (const Camera& other : cameras) others_ports_.push_back(other.identity.port);
        return camera;
    }
    // A node outside /dev/videoN is not listed.
    if (auto camera = name.starts_with('/') ? query_camera(name, wish) : std::nullopt;
        camera && !std::filesystem::weakly_canonical(name).string().starts_with("/dev/video"))
        cameras.push_back(*camera);
    for (const Camera& camera : cameras)
        if (is_ours(camera.identity)) return camera;
    throw Error(fmt::format("{}: the camera '{}' is not plugged in", name, ours_->model));
}

bool CameraFinder::is_ours(const CameraIdentity& found) const {
    if (found.model != ours_->model || found.function != ours_->function) return false;
    const bool have_links = !found.link.empty() && !ours_->link.empty();
    if (have_links && found.link != ours_->link) return false;
    // Twins without serial numbers share one link, which passes to the one that stays plugged in.
    return found.port == ours_->port || (have_links && std::ranges::count(others_ports_, found.port) == 0);
}

CameraMode choose_mode(std::span<const CameraMode> modes, CameraRequest wish) {
    std::vector<CameraMode> fitting;
    std::string offered;
    for (const CameraMode& mode : modes) {
        offered += (offered.empty() ? "" : ", ") + mode_text(mode);
        const bool size_fits = wish.width == 0 || (mode.width == wish.width && mode.height == wish.height);
        if (size_fits && (wish.rate == 0 || mode.rate == 0 || std::abs(mode.rate - wish.rate) < 0.5))
            fitting.push_back(mode);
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

}  // namespace framelane
