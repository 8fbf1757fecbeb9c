#include "kernels/covering.hpp"

namespace framelane {
namespace {

template <class Sample>
PlaneSet<Sample> writable(const PlaneSet<const Sample>& planes) {
    PlaneSet<Sample> result{{}, planes.shift_x, planes.shift_y};
    for (int i = 0; i < planes.count(); ++i) {
        const ImageView<const Sample>& plane = planes.at[i];
        result.at[i] = {const_cast<Sample*>(plane.data), plane.size, plane.pitch, plane.channels};
    }
    return result;
}

Samples shrunk(Backend& backend, const Picture& picture, Size grid) {
    return {resized(backend, picture, grid)};
}

template <class Sample>
Samples shrunk(Backend& backend, const YuvPlanes<Sample>& planes, Size grid) {
    const PlaneSet src = components_of(planes);
    const NewPlanes<Sample> cells(backend, grid, src.count(), 0, 0);
    for (int i = 0; i < src.count(); ++i) resize_plane(backend, src.at[i], cells.at[i]);
    return cells.finished(planes.matrix);
}

template <class Stored, class Sample>
void paint_layer(Backend& backend, const Stored& src, const PlaneSet<Sample>& dst, const CoverLayer& layer,
                 Obscuring obscuring) {
    const Size size = dst.at[0].size;
    PaintCover<Sample> paint{.dst = dst,
                             .is_smooth = obscuring == Obscuring::blur,
                             .step_x = (int64_t{layer.grid.width} << 32) / size.width,
                             .step_y = (int64_t{layer.grid.height} << 32) / size.height};
    if constexpr (requires { src.matrix; }) paint.black = {src.matrix.luma.black, src.matrix.neutral};
    if (obscuring == Obscuring::fill) return backend.paint_regions(paint, layer.regions, layer.mask);

    const Samples cells = shrunk(backend, src, layer.grid);
    paint.coarse = components_of(std::get<Stored>(cells.pixels));
    if (!paint.is_smooth) return backend.paint_regions(paint, layer.regions, layer.mask);

    const NewPlanes<Sample> smooth(backend, layer.grid, dst.count(), 0, 0);
    backend.for_each_pixel(layer.grid, SmoothCells<Sample>{paint.coarse, smooth});
    paint.coarse = smooth.to_read();
    backend.paint_regions(paint, layer.regions, layer.mask);
}

}  // namespace

Samples covered(Backend& backend, const Samples& src, std::span<const CoverLayer> layers,
                Obscuring obscuring) {
    const Size size = src.size_in_samples();
    Samples result = cropped(backend, src, {0, 0, size.width, size.height});
    std::visit(
        [&]<class Stored>(const Stored& pixels) {
            const PlaneSet dst = writable(components_of(std::get<Stored>(result.pixels)));
            for (const CoverLayer& layer : layers) paint_layer(backend, pixels, dst, layer, obscuring);
        },
        (obscuring == Obscuring::fill ? src : unpacked(backend, src)).pixels);
    return result;
}

void copy_part(Backend& backend, const Samples& src, const Samples& dst, Rect rect) {
    if (const auto* picture = std::get_if<Picture>(&src.pixels))
        return backend.copy(picture->crop(rect), std::get<Picture>(dst.pixels).crop(rect));
    std::visit(
        [&]<class Stored>(const Stored& pixels) {
            const PlaneSet from = components_of(pixels);
            const PlaneSet to = writable(components_of(std::get<Stored>(dst.pixels)));
            const int left = ceil_div(rect.x, 1 << from.shift_x), top = ceil_div(rect.y, 1 << from.shift_y);
            const Rect cells{left, top, ((rect.x + rect.width) >> from.shift_x) - left,
                             ((rect.y + rect.height) >> from.shift_y) - top};
            for (int i = 0; i < from.count(); ++i)
                if (const Rect part = i == 0 ? rect : cells; !part.empty())
                    backend.copy(from.at[i].crop(part).template as<uint8_t>(),
                                 to.at[i].crop(part).template as<uint8_t>());
        },
        src.pixels);
}

}  // namespace framelane
