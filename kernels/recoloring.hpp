// Changing the colours or the coding of samples.
#pragma once

#include "kernels/samples.hpp"

namespace framelane {

/// Of R'G'B' that loses nothing of that coding, as far as 16 bits allow.
inline int working_depth(const ColorCoding& coding) {
    return std::min(coding.depth + 2, 16);
}

/// `src` has planes of that coding, and `change` is one of those in ops/recolor.hpp, for colours of `depth`.
template <class Change>
Samples recolored(Backend& backend, const Samples& src, const ColorCoding& coding, int depth,
                  const Change& change) {
    const ColorCoding rgb{.depth = depth};
    const auto on_planes = [&]<class Sample>(const YuvPlanes<Sample>& planes) {
        const NewPlanes<Sample> dst(backend, planes, planes.y.size);
        backend.for_each_pixel(
            dst.cells(),
            Recolor<Sample, Change>{components_of(planes), dst, ColorTransform::between(coding, rgb),
                                    ColorTransform::between(rgb, coding), change});
        return dst.finished(planes.matrix);
    };
    if constexpr (!std::is_same_v<Change, ByEdits>)
        if (coding.depth > 8) return on_planes(std::get<YuvPlanes<uint16_t>>(src.pixels));
    return on_planes(std::get<YuvPlanes<uint8_t>>(src.pixels));
}

struct Conversion {
    ColorCoding from, to;
    int unused_bits = 0;  ///< Below each sample of the result.
    bool is_interlaced = false;
};

/// `dst` is as large as `src`, or larger by a repeated row or column.
template <class Out>
void convert(Backend& backend, const Samples& src, const PlaneSet<Out>& dst, const Conversion& conversion) {
    const auto from_planes = [&]<class In>(const PlaneSet<const In>& planes) {
        if constexpr (std::is_same_v<In, Out>) {
            const Size size = planes.at[0].size;
            const auto is_reached = [](int length, int from, int to) {
                return from == to || (from < to && length % (1 << to) == 0);
            };
            const bool is_plain =
                planes.at[1].channels == 1 && dst.at[0].channels == 1 && dst.at[1].channels == 1;
            if (is_plain && conversion.from == conversion.to && size == dst.at[0].size &&
                is_reached(size.width, planes.shift_x, dst.shift_x) &&
                is_reached(size.height, planes.shift_y, dst.shift_y)) {
                for (int i = 0; i < dst.count(); ++i) resize_plane(backend, planes.at[i], dst.at[i]);
                return;
            }
        }
        backend.for_each_pixel(
            dst.cells(),
            ConvertPlanes<In, Out>{planes, dst, ColorTransform::between(conversion.from, conversion.to),
                                   conversion.unused_bits, conversion.is_interlaced});
    };
    std::visit([&](const auto& pixels) { from_planes(components_of(pixels)); }, src.pixels);
}

}  // namespace framelane
