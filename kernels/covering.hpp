// Making parts of a picture unrecognisable, in whatever layout it has.
#pragma once

#include "kernels/samples.hpp"

namespace framelane {

enum class Obscuring : uint8_t { blur, pixelate, fill };

/// All that is hidden under one grid of cells. The grid spans the whole picture, so that a cover does not
/// shimmer as regions move or overlap.
struct CoverLayer {
    Size grid;
    std::vector<Region> regions;
    Picture mask;  ///< If there is one, it is as large as the picture, and hides wherever it is not zero.
};

/// Later layers lie over earlier ones. `src` is unpacked.
Samples covered(Backend& backend, const Samples& src, std::span<const CoverLayer> layers,
                Obscuring obscuring);

/// Copies a rectangle between two results of `covered` for one picture, before anything has read `dst`. It
/// leaves chroma that pixels outside share.
void copy_part(Backend& backend, const Samples& src, const Samples& dst, Rect rect);

}  // namespace framelane
