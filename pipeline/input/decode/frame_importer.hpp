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
    /// The container's mark, where the codec has none of its own that could be trusted more.
    FieldOrder field_order = FieldOrder::progressive;
    HdrMetadata hdr_metadata;
    bool can_have_fields = true, may_leave_alpha_unset = false, has_dolby_vision = false;

    static Presentation of(const AVStream& stream);

    Orientation orientation_of(const AVFrame& frame) const;
    FieldOrder field_order_of(const AVFrame& frame) const;
    PixelShape pixel_shape_of(const AVFrame& frame) const;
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
    AvFrame flattened(AvFrame frame, const Presentation& presentation, PictureFormat& own);
    void import_pixels(AvFrame frame, const Presentation& presentation, SourceFrame& source);
    void read_colors(const AVFrame& frame, const Presentation& presentation, PictureFormat& format);
    const Array<ToneCurves>& tone_curves(const PictureFormat& format);

    Backend& backend_;
    Owned<SwsContext, sws_freeContext> converter_;
    Array<ToneCurves> curves_;
    std::tuple<Transfer, Primaries, double> curves_made_for_{Transfer::sdr, Primaries::usual, 0};
    std::shared_ptr<const HdrMetadata> hdr_metadata_;
};

}  // namespace framelane
