// All that a master has to keep of its picture, besides the samples.
#pragma once

#include <memory>
#include <string>

#include "kernels/ops/tone_map.hpp"

namespace framelane {

/// The codes of ITU-T H.273, and FFmpeg's for the last two. Only outputs read them.
struct ColorTags {
    static constexpr int unstated = 2;

    int primaries = unstated, transfer = unstated, matrix = unstated;
    int range = 0, chroma_location = 0;
};

/// The bytes of FFmpeg's two records. Either may be empty.
struct HdrMetadata {
    std::string mastering_display, content_light;

    bool operator==(const HdrMetadata&) const = default;
};

struct PixelShape {
    int width = 1, height = 1;
};

struct PictureFormat {
    ColorCoding coding;
    int shift_x = 0, shift_y = 0;  ///< Chroma subsampling, as powers of two.
    PixelShape pixel_shape;
    Transfer transfer = Transfer::sdr;
    Primaries primaries = Primaries::usual;
    ColorTags tags;
    std::shared_ptr<const HdrMetadata> hdr_metadata;
    std::string_view left_out;  ///< What the input has besides, which no output keeps. It is a literal.

    bool is_hdr() const { return transfer != Transfer::sdr; }
    /// Whether its R'G'B' is that of an ordinary screen.
    bool has_usual_colors() const { return !is_hdr() && primaries == Primaries::usual; }
};

}  // namespace framelane
