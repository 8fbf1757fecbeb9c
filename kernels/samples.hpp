// A picture in the layout that it was decoded in, and its geometry. Like those of algorithms.hpp, each
// operation enqueues its work and returns a new picture.
#pragma once

#include <variant>

#include "kernels/algorithms.hpp"

namespace framelane {

/// Gray or RGBA of 8 bits, or planes of 8 to 16. Planes without chroma are a gray video.
struct Samples {
    std::variant<Picture, YuvPlanes<uint8_t>, YuvPlanes<uint16_t>> pixels;
    Buffer planes_owner;

    bool has_pixels() const { return has_planes() || std::get<Picture>(pixels); }
    bool has_planes() const { return pixels.index() != 0; }
    bool is_gray() const;
    Size size_in_samples() const;
    /// Whether both have the same type, components and sizes.
    bool is_like(const Samples& other) const;
};

template <class Sample>
PlaneSet<const Sample> components_of(const YuvPlanes<Sample>& planes) {
    return {{planes.y, planes.u, planes.v}, planes.shift_x, planes.shift_y};
}
PlaneSet<const uint8_t> components_of(const Picture& picture);

/// Plain planes in one block of memory, to be written.
template <class Sample>
struct NewPlanes : PlaneSet<Sample> {
    NewPlanes(Backend& backend, Size size, int count, int chroma_shift_x, int chroma_shift_y,
              Memory memory = Memory::device);
    NewPlanes(Backend& backend, const YuvPlanes<Sample>& like, Size size)
        : NewPlanes(backend, size, like.u ? 3 : 1, like.shift_x, like.shift_y) {}

    Samples finished(const YuvMatrix& matrix) const {
        const auto& [y, u, v] = this->at;
        return {YuvPlanes<Sample>{y, u, v, this->shift_x, this->shift_y, matrix}, block.owner};
    }

    Array<uint8_t> block;
};

/// Enqueues the operation that `op_for(plane)` gives, for each of so many planes.
template <class OpFor>
void for_each_plane(Backend& backend, int count, OpFor op_for) {
    OnPlanes<decltype(op_for(0))> ops{{}, count};
    for (int i = 0; i < count; ++i) ops.at[i] = op_for(i);
    backend.for_each_pixel(ops.at[0].dst.size, ops);
}

/// Gives each component a plane of its own, without the `unused_bits` below its samples. The planes that the
/// other operations make are like that too.
Samples unpacked(Backend& backend, const Samples& src, int unused_bits = 0);

// These keep every sample that they can. Chroma that would have to be shifted by half a sample, or that would
// be lost to a smaller size, gets a sample for each pixel instead.

Samples cropped(Backend& backend, const Samples& src, Rect rect);
Samples reoriented(Backend& backend, const Samples& src, Orientation orientation);
Samples resized(Backend& backend, const Samples& src, Size size);

/// `grid_for(columns, rows)` is that of a plane whose samples are so many pixels wide and high.
Samples warped(Backend& backend, const Samples& src, const std::function<SamplingGrid(int, int)>& grid_for,
               Surround surround);

/// The even rows of one, and the odd rows of the other, which is like it. Both are unpacked.
Samples woven(Backend& backend, const Samples& even, const Samples& odd);

}  // namespace framelane
