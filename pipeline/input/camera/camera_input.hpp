#pragma once

#include "pipeline/base/log.hpp"
#include "pipeline/input/camera/cameras.hpp"
#include "pipeline/input/camera/padded_capture.hpp"

namespace framelane {

/// One connection to a camera. libavdevice sets it up and reads it, and this makes up for what that gets
/// wrong.
class CameraInput {
public:
    /// Chooses the mode and puts it into `options`. Throws `Error` if the camera lacks the one that was asked
    /// for.
    CameraInput(const InputSettings& input, CameraFinder& finder, AvOptions& options);

    const std::string& path() const { return path_; }

    /// Call once `format` is open. It may be replaced by one that only describes the stream.
    void take_over(AvInput& format, const Log& log);
    /// As `av_read_frame`. The packet outlives the camera.
    int read(AVFormatContext& format, AVPacket& packet);

private:
    void warn_of_other_mode(const AVStream& stream, const Log& log) const;

    std::string name_, path_;
    CameraRequest wish_;
    std::unique_ptr<PaddedCapture> padded_;
};

}  // namespace framelane
