#include "pipeline/frame/source_frame.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane {
namespace {

template <class Sample>
Picture luma_of(Backend& backend, const YuvPlanes<Sample>& planes) {
    Picture luma = backend.image(planes.y.size);
    backend.transform(ExpandLuma<Sample>{planes.matrix.luma}, planes.y, luma);
    return luma;
}

Picture luma_of(Backend& backend, const Picture& picture) {
    return to_gray(backend, picture);
}

template <class Sample>
Picture picture_of(Backend& backend, const YuvPlanes<Sample>& planes, const ToneCurves* curves) {
    if (!planes.u) return luma_of(backend, planes);
    Picture rgba = backend.image(planes.y.size, 4);
    if (curves != nullptr)
        backend.for_each_pixel(rgba.size, ToneMap<Sample>{planes, rgba.as<Rgba>(), curves});
    else if constexpr (sizeof(Sample) == 1)
        backend.yuv_to_rgba(planes, rgba);
    else
        backend.for_each_pixel(rgba.size, YuvToRgba<Sample>{planes, rgba.as<Rgba>()});
    return rgba;
}

Picture picture_of(Backend& /*backend*/, const Picture& picture, const ToneCurves* /*curves*/) {
    return picture;
}

}  // namespace

void check_picture_size(Size size) {
    if (size.width > max_side || size.height > max_side || size.area() > max_pixels)
        throw Error(fmt::format("{}x{} is beyond the limit of {} pixels a side and {} million in all",
                                size.width, size.height, max_side, max_pixels / 1'000'000));
}

bool SourceFrame::is_gray() const {
    return std::visit(
        [](const auto& stored) {
            if constexpr (requires { stored.u; })
                return !stored.u;
            else
                return stored.channels == 1;
        },
        pixels);
}

const YuvPlanes<uint8_t>* SourceFrame::plain_420() const {
    const auto* planes = std::get_if<YuvPlanes<uint8_t>>(&pixels);
    const bool is_420 = planes != nullptr && planes->u && planes->shift_x == 1 && planes->shift_y == 1;
    return is_420 && planes->y.size == size && orientation == Orientation{} && tone_curves.empty() ? planes
                                                                                                   : nullptr;
}

Picture SourceFrame::make_luma(Backend& backend) const {
    const Picture stored = std::visit([&](const auto& planes) { return luma_of(backend, planes); }, pixels);
    return upright(backend, stored);
}

Picture SourceFrame::make_picture(Backend& backend) const {
    const Picture stored = std::visit(
        [&](const auto& planes) { return picture_of(backend, planes, tone_curves.data()); }, pixels);
    return upright(backend, stored);
}

Picture SourceFrame::upright(Backend& backend, const Picture& stored) const {
    return resized(backend, reoriented(backend, stored, orientation), size);
}

}  // namespace framelane
