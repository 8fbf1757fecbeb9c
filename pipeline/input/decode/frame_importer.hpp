#pragma once

#include <array>
#include <optional>

#include "pipeline/frame/source_frame.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// How a stream says that its frames are to be shown.
struct Presentation {
    AVRational pixel_aspect{0, 1};
    std::optional<std::array<int32_t, 9>> display_matrix;
    bool can_have_fields = true, may_leave_alpha_unset = false;

    static Presentation of(const AVStream& stream);

    Orientation orientation_of(const AVFrame& frame) const;
    /// Upright and with square pixels.
    Size size_of(const AVFrame& frame) const;
};

/// Turns decoded frames into source frames: reads how each is to be shown, and brings its pixels into a
/// backend's memory. Every frame may differ from the last in size and format.
class FrameImporter {
public:
    explicit FrameImporter(Backend& backend) : backend_(backend) {}

    /// The pixels are ready for any other backend of the device when this returns. Index and times are left
    /// for the caller.
    SourceFrame import(AvFrame frame, const Presentation& presentation);

private:
    AvFrame convert(const AVFrame& frame, AVPixelFormat format);
    AvFrame flattened(AvFrame frame, const Presentation& presentation);
    void import_pixels(AvFrame frame, const Presentation& presentation, SourceFrame& source);
    const Array<ToneCurves>& tone_curves(const AVFrame& frame, Transfer transfer);

    Backend& backend_;
    Owned<SwsContext, sws_freeContext> converter_;
    Array<ToneCurves> curves_;
    std::pair<Transfer, double> curves_made_for_{Transfer::sdr, 0};
    double peak_ = 1000;
};

}  // namespace framelane
