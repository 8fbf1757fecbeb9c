// Lines and text, with smooth edges. They work in integers, so that both backends draw the same bytes.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

/// `coverage` goes from 0 to 255.
HOST_DEVICE Rgba painted(Rgba ground, Rgba paint, int coverage) {
    const auto mix = [=](int under, int over) {
        return static_cast<uint8_t>((under * (255 - coverage) + over * coverage + 127) / 255);
    };
    return {mix(ground.r, paint.r), mix(ground.g, paint.g), mix(ground.b, paint.b), mix(ground.a, paint.a)};
}

/// A straight line, walked along its longer axis: it runs for each step along that, and each pixel across.
struct DrawLine {
    static constexpr int unit = 1 << 16;

    ImageView<Rgba> dst;
    Rgba color;
    bool is_steep;  ///< The longer axis is y.
    int first;      ///< Where it starts on the longer axis.
    /// In parts of a pixel, across: where its one edge is at `first`, how far that moves with each step, and
    /// how thick it is.
    int64_t edge, slope, thickness;

    HOST_DEVICE void operator()(int step, int offset) const {
        const int64_t low = edge + step * slope;
        const int64_t pixel = (low >> 16) + offset;
        const int64_t covered = lesser((pixel + 1) * unit, low + thickness) - greater(pixel * unit, low);
        if (covered <= 0 || pixel < 0 || pixel >= (is_steep ? dst.size.width : dst.size.height)) return;
        const int across = static_cast<int>(pixel);
        Rgba& ground = is_steep ? dst(across, first + step) : dst(first + step, across);
        ground = painted(ground, color, static_cast<int>(covered * 255 / unit));
    }
};

/// Columns of a glyph atlas, in which all glyphs stand side by side on one line, and their place in a
/// caption.
struct PlacedGlyph {
    int in_atlas, in_caption, width;
};

/// Text on a filled rectangle, which is at most as high as the atlas.
struct DrawCaption {
    ImageView<Rgba> dst;
    ConstPixels atlas;
    const PlacedGlyph* glyphs;
    int glyph_count;
    Rgba ground, ink;

    HOST_DEVICE void operator()(int x, int y) const {
        int coverage = 0;
        for (int i = 0; i < glyph_count; ++i) {
            const int column = x - glyphs[i].in_caption;
            if (column >= 0 && column < glyphs[i].width)
                coverage = greater<int>(coverage, atlas(glyphs[i].in_atlas + column, y));
        }
        dst(x, y) = painted(ground, ink, coverage);
    }
};

}  // namespace framelane
