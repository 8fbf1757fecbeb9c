#pragma once

#include "pipeline/libav/libav.hpp"
#include "pipeline/output/video/overlay.hpp"
#include "pipeline/output/video/video_picture.hpp"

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

    /// For a still. The picture is scaled to `size`. As 4:2:0, an odd last row or column is repeated to make
    /// it even.
    AvFrame render(Frame& frame, Size size, AVPixelFormat format);

    /// As that encoder takes it. For NVENC it never leaves GPU memory.
    AvFrame render_for(const AVCodecContext& encoder, Frame& frame, const VideoPicture& video);

private:
    bool has_drawing(const Frame& frame) const;
    Picture drawn(Frame& frame, Size size);
    StoredPicture samples_for(Frame& frame, const VideoPicture& video);
    template <class Sample>
    void write(Frame& frame, const VideoPicture& video, const PlaneSet<Sample>& planes, int unused_bits = 0);
    template <class Sample>
    AvFrame render_planes(Frame& frame, const VideoPicture& video, Size size, AVPixelFormat layout);
    AvFrame from_rgba(const Picture& rgba, AVPixelFormat format);
    AvFrame download(const Picture& picture);

    Backend& backend_;
    std::optional<bool> wants_overlay_;
    std::optional<Overlay> overlay_;
    Owned<SwsContext, sws_freeContext> converter_;
};

}  // namespace framelane
