#pragma once

#include <span>
#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::review {

/// The frames from `first` to `last`, both included.
struct Span {
    int64_t first = 0, last = 0;

    bool contains(int64_t frame) const { return frame >= first && frame <= last; }
    int64_t length() const { return last - first + 1; }
    int64_t middle() const { return first + (last - first) / 2; }
    bool operator==(const Span&) const = default;
};

struct Keyframe {
    int64_t frame = 0;
    Box box;
    bool is_followed = false;  ///< The program put it there, and not the user.

    bool operator==(const Keyframe&) const = default;
};

/// A box that the user drew over a miss. Between its keyframes it is interpolated.
struct DrawnBox {
    std::vector<Keyframe> keyframes;  ///< At least one, in the order of their frames, which all differ.
    std::optional<Size> size;         ///< Of the picture that they lie in. A file of edits need not say.

    bool operator==(const DrawnBox&) const = default;

    Span frames() const { return {keyframes.front().frame, keyframes.back().frame}; }
    /// Nothing outside `frames`.
    std::optional<Box> at(int64_t frame) const;

    /// Makes them lie in a picture of that size. Without a size so far, they are taken to do so.
    void resize(Size picture);
    /// Sets a keyframe. Followed ones within `reach` frames give way, so that the box comes there smoothly.
    void place(int64_t frame, const Box& box, int64_t reach);
    /// Drops what lies outside `wanted`, which overlaps `frames`.
    void trim(Span wanted);
    /// Whether the user has placed it on a frame after this one, or with a `direction` of -1, before it.
    bool is_placed_beyond(int64_t frame, int direction) const;
    /// `path` has a box for each frame beyond `frame` in that direction, and replaces the keyframes there. Of
    /// its boxes, only those are kept that interpolation would miss.
    void follow(int64_t frame, int direction, std::span<const Box> path);
};

}  // namespace framelane::review
