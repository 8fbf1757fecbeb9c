#include "kernels/samples.hpp"

#include <array>

namespace framelane {
namespace {

/// Calls one of the two, and keeps the matrix of planes.
template <class OnPicture, class OnPlanes>
Samples remade(const Samples& src, OnPicture on_picture, OnPlanes on_planes) {
    return std::visit(
        [&](const auto& pixels) -> Samples {
            if constexpr (requires { pixels.matrix; })
                return on_planes(pixels).finished(pixels.matrix);
            else
                return {on_picture(pixels)};
        },
        src.pixels);
}

template <class Sample>
NewPlanes<Sample> part_of(Backend& backend, const YuvPlanes<Sample>& planes, Rect rect, int shift_x,
                          int shift_y, int unused_bits = 0) {
    const PlaneSet src = components_of(planes);
    NewPlanes<Sample> dst(backend, rect.size(), src.count(), shift_x, shift_y);
    for_each_plane(backend, src.count(), [&](int i) -> UnpackPlane<Sample> {
        if (i == 0) return {src.at[i], dst.at[i], rect.x, rect.y, 0, 0, unused_bits};
        return {src.at[i],
                dst.at[i],
                rect.x >> shift_x,
                rect.y >> shift_y,
                src.shift_x - shift_x,
                src.shift_y - shift_y,
                unused_bits};
    });
    return dst;
}

/// Luma stays where it is.
Samples with_plain_chroma(Backend& backend, YuvPlanes<uint8_t> planes, const Buffer& owner) {
    const Size size = planes.u.size;
    const Picture both = backend.image({size.width, 2 * size.height});
    const std::array plain{both.crop({0, 0, size.width, size.height}),
                           both.crop({0, size.height, size.width, size.height})};
    for_each_plane(backend, 2,
                   [&](int i) { return UnpackPlane<uint8_t>{i == 0 ? planes.u : planes.v, plain.at(i)}; });
    planes.u = plain[0];
    planes.v = plain[1];
    return {planes, std::make_shared<std::pair<Buffer, Buffer>>(owner, both.owner)};
}

/// The subsampling that an edge at that place leaves.
int shift_at(int edge, int shift) {
    return edge % (1 << shift) == 0 ? shift : 0;
}

template <class Sample>
NewPlanes<Sample> reoriented_planes(Backend& backend, const YuvPlanes<Sample>& planes, Orientation turn) {
    PlaneSet src = components_of(planes);
    const Size size = planes.y.size;
    const bool flips_rows = turn.transpose ? turn.flip_y : turn.flip_x;
    const bool flips_columns = turn.transpose ? turn.flip_x : turn.flip_y;
    const int shift_x = shift_at(flips_rows ? size.width : 0, src.shift_x);
    const int shift_y = shift_at(flips_columns ? size.height : 0, src.shift_y);
    std::optional<NewPlanes<Sample>> finer;
    if (shift_x != src.shift_x || shift_y != src.shift_y)
        src = finer.emplace(part_of(backend, planes, {0, 0, size.width, size.height}, shift_x, shift_y))
                  .to_read();
    NewPlanes<Sample> dst(backend, turn.turn(size), src.count(), turn.transpose ? shift_y : shift_x,
                          turn.transpose ? shift_x : shift_y);
    for_each_plane(backend, src.count(), [&](int i) { return Reorient<Sample>{src.at[i], dst.at[i], turn}; });
    return dst;
}

template <class Sample>
void copy_rows(Backend& backend, ImageView<const Sample> src, ImageView<Sample> dst, int parity) {
    const auto field_of = [&](auto bytes) {
        return decltype(bytes){
            bytes.row(parity), {bytes.size.width, (bytes.size.height + 1 - parity) / 2}, 2 * bytes.pitch};
    };
    backend.copy(field_of(src.template as<uint8_t>()), field_of(dst.template as<uint8_t>()));
}

}  // namespace

bool Samples::is_gray() const {
    return std::visit([](const auto& stored) { return components_of(stored).count() == 1; }, pixels);
}

Size Samples::size_in_samples() const {
    return std::visit([](const auto& stored) { return components_of(stored).at[0].size; }, pixels);
}

bool Samples::is_like(const Samples& other) const {
    const auto layout_of = [](const auto& stored) {
        const auto planes = components_of(stored);
        return std::tuple(planes.at[0].size, planes.at[1].size, planes.at[1].channels,
                          planes.at[1].channels == 2 && planes.at[2].data < planes.at[1].data);
    };
    return pixels.index() == other.pixels.index() &&
           std::visit(layout_of, pixels) == std::visit(layout_of, other.pixels);
}

PlaneSet<const uint8_t> components_of(const Picture& picture) {
    if (picture.channels == 1) return {{picture}};
    const auto channel = [&](int offset) {
        return ConstPixels{picture.data + offset, picture.size, picture.pitch, picture.channels};
    };
    return {{channel(0), channel(1), channel(2)}};
}

template <class Sample>
NewPlanes<Sample>::NewPlanes(Backend& backend, Size size, int count, int chroma_shift_x, int chroma_shift_y,
                             Memory memory)
    : PlaneSet<Sample>{{}, count == 1 ? 0 : chroma_shift_x, count == 1 ? 0 : chroma_shift_y} {
    std::array<size_t, 4> offsets{};
    for (int i = 0; i < count; ++i) {
        ImageView<Sample>& plane = this->at[i];
        plane.size = i == 0 ? size
                            : Size{ceil_div(size.width, 1 << this->shift_x),
                                   ceil_div(size.height, 1 << this->shift_y)};
        plane.pitch = round_up<ptrdiff_t>(plane.size.width * sizeof(Sample), 64);
        offsets[i + 1] = offsets[i] + round_up<size_t>(plane.pitch * plane.size.height, 512);
    }
    block = backend.array<uint8_t>(offsets[count], memory);
    for (int i = 0; i < count; ++i) this->at[i].data = reinterpret_cast<Sample*>(&block[offsets[i]]);
}

template struct NewPlanes<uint8_t>;
template struct NewPlanes<uint16_t>;

Samples unpacked(Backend& backend, const Samples& src, int unused_bits) {
    const auto is_plain = [](const auto& stored) { return components_of(stored).at[1].channels != 2; };
    if (unused_bits == 0 && std::visit(is_plain, src.pixels)) return src;
    if (const auto* planes = std::get_if<YuvPlanes<uint8_t>>(&src.pixels))
        return with_plain_chroma(backend, *planes, src.planes_owner);
    return remade(src, std::identity{}, [&](const auto& planes) {
        const Size size = planes.y.size;
        return part_of(backend, planes, {0, 0, size.width, size.height}, planes.shift_x, planes.shift_y,
                       unused_bits);
    });
}

Samples cropped(Backend& backend, const Samples& src, Rect rect) {
    // A copy, because kernels are fastest on aligned rows.
    return remade(
        src, [&](const Picture& picture) { return copied(backend, picture.crop(rect)); },
        [&](const auto& planes) {
            return part_of(backend, planes, rect, shift_at(rect.x, planes.shift_x),
                           shift_at(rect.y, planes.shift_y));
        });
}

Samples reoriented(Backend& backend, const Samples& src, Orientation orientation) {
    if (orientation == Orientation{}) return src;
    return remade(
        src, [&](const Picture& picture) { return reoriented(backend, picture, orientation); },
        [&](const auto& planes) { return reoriented_planes(backend, planes, orientation); });
}

Samples resized(Backend& backend, const Samples& src, Size size) {
    if (size == src.size_in_samples()) return src;
    const auto on_planes = [&]<class Sample>(const YuvPlanes<Sample>& planes) {
        const PlaneSet from = components_of(planes);
        NewPlanes<Sample> dst(backend, size, from.count(),
                              size.width <= planes.u.size.width ? 0 : from.shift_x,
                              size.height <= planes.u.size.height ? 0 : from.shift_y);
        for (int i = 0; i < from.count(); ++i) resize_plane(backend, from.at[i], dst.at[i]);
        return dst;
    };
    return remade(
        unpacked(backend, src), [&](const Picture& picture) { return resized(backend, picture, size); },
        on_planes);
}

Samples warped(Backend& backend, const Samples& src, const std::function<SamplingGrid(int, int)>& grid_for,
               Surround surround) {
    const auto on_planes = [&]<class Sample>(const YuvPlanes<Sample>& planes) {
        const PlaneSet from = components_of(planes);
        NewPlanes<Sample> dst(backend, planes, planes.y.size);
        for_each_plane(backend, from.count(), [&](int i) {
            const SamplingGrid grid =
                i == 0 ? grid_for(1, 1) : grid_for(1 << from.shift_x, 1 << from.shift_y);
            const auto black = static_cast<Sample>(i == 0 ? planes.matrix.luma.black : planes.matrix.neutral);
            return Warp<Sample>{from.at[i], dst.at[i], grid, surround, black};
        });
        return dst;
    };
    return remade(
        src,
        [&](const Picture& picture) {
            return warped(backend, picture, picture.size, grid_for(1, 1), surround);
        },
        on_planes);
}

Samples woven(Backend& backend, const Samples& even, const Samples& odd) {
    const auto on_picture = [&](const Picture& picture) {
        Picture dst = backend.image_like(picture);
        copy_rows<uint8_t>(backend, picture, dst, 0);
        copy_rows<uint8_t>(backend, std::get<Picture>(odd.pixels), dst, 1);
        return dst;
    };
    const auto on_planes = [&]<class Sample>(const YuvPlanes<Sample>& planes) {
        const std::array fields{components_of(planes),
                                components_of(std::get<YuvPlanes<Sample>>(odd.pixels))};
        NewPlanes<Sample> dst(backend, planes, planes.y.size);
        for (int i = 0; i < dst.count(); ++i)
            for (const int parity : {0, 1}) copy_rows(backend, fields.at(parity).at[i], dst.at[i], parity);
        return dst;
    };
    return remade(even, on_picture, on_planes);
}

}  // namespace framelane
