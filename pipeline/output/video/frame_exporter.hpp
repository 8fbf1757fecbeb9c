#pragma once

#include <array>

#include "pipeline/libav/libav.hpp"
#include "pipeline/output/video/overlay.hpp"

namespace framelane {

/// Gives finished pictures in the format that an encoder takes, with their detections drawn.
class FrameExporter {
public:
    /// `wants_overlay` is as in `PictureSettings`.
    FrameExporter(Backend& backend, std::optional<bool> wants_overlay)
        : backend_(backend), wants_overlay_(wants_overlay) {
        if (wants_overlay.value_or(true)) overlay_.emplace(backend);
    }

    bool draws_on(const Frame& frame) const { return wants_overlay_.value_or(!frame.is_redacted); }

    Backend& backend() const { return backend_; }

    /// The picture is scaled to `size`. As 4:2:0, an odd last row or column is repeated to make it even.
    AvFrame render(Frame& frame, Size size, AVPixelFormat format);

    /// As that encoder takes it. For NVENC it never leaves GPU memory.
    AvFrame render_for(const AVCodecContext& encoder, Frame& frame, Size size);

private:
    using Planes = std::array<Pixels, 3>;

    Picture drawn(Frame& frame, Size size);
    void convert_to_yuv420(Frame& frame, Size size, const Planes& planes, LumaWeights weights);
    AvFrame render_yuv420(Frame& frame, Size size, LumaWeights weights);
    AvFrame download(const Picture& picture);

    Backend& backend_;
    std::optional<bool> wants_overlay_;
    std::optional<Overlay> overlay_;
    Owned<SwsContext, sws_freeContext> converter_;
};

}  // namespace framelane
