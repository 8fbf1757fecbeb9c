#pragma once

#include "pipeline/media/libav.hpp"
#include "pipeline/source_frame.hpp"

namespace framelane::media {

/// Turns decoded frames into source frames: reads how each is to be shown, and brings its pixels into a
/// backend's memory. Every frame may differ from the last in size and format.
class FrameImporter {
public:
    explicit FrameImporter(Backend& backend) : backend_(backend) {}

    /// The pixels are ready for any other backend of the device when this returns. `stream_matrix` may be
    /// null. Index and times are left for the caller.
    SourceFrame import(AvFrame frame, AVRational pixel_aspect, const int32_t* stream_matrix);

private:
    AvFrame convert(const AVFrame& frame, AVPixelFormat format);
    void import_pixels(AvFrame frame, SourceFrame& source);
    const Array<ToneCurves>& tone_curves(const AVFrame& frame, Transfer transfer);

    Backend& backend_;
    Owned<SwsContext, sws_freeContext> converter_;
    Array<ToneCurves> curves_;
    std::pair<Transfer, double> curves_made_for_{Transfer::sdr, 0};
    double peak_ = 1000;
};

}  // namespace framelane::media
