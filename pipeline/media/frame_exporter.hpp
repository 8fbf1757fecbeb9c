#pragma once

#include "pipeline/frame.hpp"
#include "pipeline/media/libav.hpp"

namespace framelane::media {

/// Brings finished pictures to the host in the format that an encoder takes, with their detections drawn.
class FrameExporter {
public:
    FrameExporter(Backend& backend, bool overlay) : backend_(backend), overlay_(overlay) {}

    /// The picture is scaled to `size`. As 4:2:0, an odd last row or column is repeated to make it even.
    AvFrame render(Frame& frame, Size size, AVPixelFormat format);

private:
    AvFrame render_yuv420(const Picture& rgba, const Findings& findings, const Mapping& mapping);
    AvFrame download(const Picture& picture);

    Backend& backend_;
    bool overlay_;
    Owned<SwsContext, sws_freeContext> converter_;
};

}  // namespace framelane::media
