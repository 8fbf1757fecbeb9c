// Operations composed of a backend's primitives. Each enqueues its work and returns a new picture.
#pragma once

#include <vector>

#include "kernels/backend.hpp"

namespace framelane {

/// Once made, a picture is never written again, so it can be shared freely.
using Picture = Image<uint8_t>;

/// The picture itself if it is gray already.
Picture to_gray(Backend& backend, const Picture& src);
/// The picture itself if it is colour already.
Picture to_rgba(Backend& backend, const Picture& src);
/// `color` with its luma changed from `before` to `after`.
Picture with_luma(Backend& backend, ConstPixels color, ConstPixels before, ConstPixels after);

Picture copied(Backend& backend, ConstPixels src, Memory memory = Memory::device);
Picture reoriented(Backend& backend, const Picture& src, Orientation orientation);
Picture warped(Backend& backend, ConstPixels src, Size size, const SamplingGrid& grid, Surround surround);
Picture resized(Backend& backend, const Picture& src, Size size);
/// Merely copies if the sizes are equal.
template <class Sample>
void resize_plane(Backend& backend, ImageView<const Sample> src, ImageView<Sample> dst) {
    if (src.size == dst.size) return backend.copy(src.template as<uint8_t>(), dst.template as<uint8_t>());
    backend.resize(src, dst);
}
Picture halved(Backend& backend, ConstPixels src);
/// What `coarse`, the next level of a Gaussian pyramid, lacks of `fine`, around middle gray.
Picture pyramid_detail(Backend& backend, ConstPixels fine, ConstPixels coarse);
enum class PyramidKind : uint8_t { gaussian, laplacian };
constexpr Size mosaic_size(Size full) {
    return {full.width + half_size(full).width, full.height};
}
/// Level 0 stands at the left, and the others down its right side for as long as they fit.
Picture pyramid_mosaic(Backend& backend, Picture fine, PyramidKind kind);
void fill(Backend& backend, Pixels dst, uint8_t level);
/// Copies the pixels where `mask` is not zero.
void copy_masked(Backend& backend, ConstPixels src, Pixels dst, ConstPixels mask);

Picture filtered(Backend& backend, ConstPixels src, const SeparableFilter& filter,
                 Border border = Border::reflect);
/// The exact, rounded mean of each square. `border` reflects or replicates.
Picture window_means(Backend& backend, ConstPixels src, int radius, Border border = Border::reflect);
Picture window_deviations(Backend& backend, ConstPixels gray, int radius);
/// Erodes or dilates by a square. The cost grows with the logarithm of the radius.
Picture morphed(Backend& backend, ConstPixels src, int radius, Extreme extreme);
Picture edge_strengths(Backend& backend, ConstPixels src, EdgeFilter filter);
Picture canny_edges(Backend& backend, ConstPixels gray, int low, int high);

/// One result, in host memory.
Array<Statistics> statistics_of(Backend& backend, ConstPixels gray, ConstPixels mask = {});
Array<uint32_t> histogram_of(Backend& backend, ConstPixels src, Memory memory = Memory::device);
Picture looked_up(Backend& backend, ConstPixels src, const uint8_t* table);
Picture equalized(Backend& backend, ConstPixels gray);
Picture clahe_equalized(Backend& backend, ConstPixels gray, int tiles, double clip);

/// Enqueues a scan of the pyramid that `scanner` was made for.
HogScan start_hog_scan(Backend& backend, HogScanner& scanner, const HogPyramid& pyramid, ConstPixels gray,
                       float threshold);
/// Every hit of a finished scan, in the order of the windows.
std::vector<HogHit> collect_hits(Backend& backend, const HogScan& scan);

/// Goes through all that a stage does, with the least work: launching, timing and waiting.
void warm_up(Backend& backend);

}  // namespace framelane
