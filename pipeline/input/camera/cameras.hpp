// Finding Video4Linux cameras and their modes. libavdevice does not tell frame rates, so these come from the
// kernel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/input/input_settings.hpp"

namespace framelane {

struct CameraMode {
    std::string format;  ///< As libavdevice names it, such as "mjpeg" or "yuyv422".
    bool compressed = false;
    int width = 0, height = 0;
    double rate = 0;

    bool operator==(const CameraMode&) const = default;
};

/// Numbers under /dev are given out anew at each plugging in, and this is not.
struct CameraIdentity {
    std::string model, port;
    int function = 0;  ///< Tells apart, say, the colour and the infrared picture of one device.
    std::string link;  ///< Its name in /dev/v4l/by-id, which holds its serial number if it has one.
};

struct Camera {
    std::string path, name;
    /// Where the driver offers a range of sizes or rates, these are the usual ones and the one wished for.
    std::vector<CameraMode> modes;
    std::string size_range;  ///< In words, if it has one.
    std::string problem;     ///< Why it cannot be used, if so.
    CameraIdentity identity;
};

/// In the order that `camera:N` counts them.
std::vector<Camera> list_cameras(CameraRequest wish = {});

/// Finds a camera by its name at first, and from then on only that same camera, wherever it has gone.
class CameraFinder {
public:
    /// Takes `camera:N` or a device's path. Throws `Error` if it cannot be used.
    Camera find(const std::string& name, CameraRequest wish);

private:
    bool is_ours(const CameraIdentity& found) const;

    std::optional<CameraIdentity> ours_;
    std::vector<std::string> others_ports_;
};

/// Among the modes that meet the wish: a fluid rate first, then size, then no compression. Throws `Error`
/// that lists the modes if none does.
CameraMode choose_mode(std::span<const CameraMode> modes, CameraRequest wish);

std::string mode_text(const CameraMode& mode);

}  // namespace framelane
