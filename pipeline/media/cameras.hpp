// Video4Linux cameras. libavdevice reads them; it does not tell frame rates, so modes come from the kernel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/media/input.hpp"

namespace framelane::media {

struct CameraMode {
    std::string format;  ///< As libavdevice names it, such as "mjpeg" or "yuyv422".
    bool compressed = false;
    int width = 0, height = 0;
    double rate = 0;

    bool operator==(const CameraMode&) const = default;
};

struct Camera {
    std::string path, name;
    std::vector<CameraMode> modes;
    std::string problem;  ///< Why it cannot be used, if so.
};

/// In the order that `camera:N` counts them.
std::vector<Camera> list_cameras();

/// Takes `camera:N` or a device's path. Throws `Error` if it cannot be used.
Camera find_camera(const std::string& name);

/// Among the modes that meet the wish: a fluid rate first, then size, then no compression. Throws `Error`
/// that lists the modes if none does.
CameraMode choose_mode(std::span<const CameraMode> modes, CameraWish wish);

std::string mode_text(const CameraMode& mode);

}  // namespace framelane::media
