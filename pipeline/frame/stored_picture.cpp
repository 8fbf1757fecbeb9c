#include "pipeline/frame/stored_picture.hpp"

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

StoredPicture StoredPicture::of(Picture picture) {
    const Size size = picture.size;
    return {{std::move(picture)}, size};
}

ColorCoding StoredPicture::coding() const {
    if (has_planes()) return format.coding;
    return {is_gray() ? ColorModel::gray : ColorModel::rgb};
}

const YuvPlanes<uint8_t>* StoredPicture::plain_420() const {
    const auto* planes = std::get_if<YuvPlanes<uint8_t>>(&pixels);
    const bool is_420 = planes != nullptr && planes->u && planes->shift_x == 1 && planes->shift_y == 1;
    return is_420 && orientation == Orientation{} && shows_without_loss() ? planes : nullptr;
}

Picture StoredPicture::make_luma(Backend& backend) const {
    if (!has_luma_plane()) return to_gray(backend, make_picture(backend));
    const Picture stored = std::visit([&](const auto& planes) { return luma_of(backend, planes); }, pixels);
    return resized(backend, reoriented(backend, stored, orientation), size);
}

Picture StoredPicture::make_picture(Backend& backend) const {
    const Picture stored = std::visit(
        [&](const auto& planes) { return picture_of(backend, planes, tone_curves.data()); }, pixels);
    return resized(backend, reoriented(backend, stored, orientation), size);
}

StoredPicture StoredPicture::upright(Backend& backend) const {
    StoredPicture result = turned(backend, orientation);
    result.orientation = {};
    result.size = size;
    return result;
}

StoredPicture StoredPicture::with(Samples samples) const {
    StoredPicture result = *this;
    static_cast<Samples&>(result) = std::move(samples);
    return result;
}

StoredPicture StoredPicture::turned(Backend& backend, Orientation turn) const {
    StoredPicture result = with(reoriented(backend, *this, turn));
    result.size = turn.turn(size);
    if (turn.flip_y && size_in_samples().height % 2 == 0) result.field_order = reversed(field_order);
    if (!turn.transpose) return result;
    result.field_order = FieldOrder::progressive;
    std::swap(result.format.shift_x, result.format.shift_y);
    std::swap(result.format.pixel_shape.width, result.format.pixel_shape.height);
    return result;
}

}  // namespace framelane
