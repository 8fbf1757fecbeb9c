#pragma once

#include <array>
#include <memory>
#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::review {

/// A small picture of a track in one frame.
struct Portrait {
    static constexpr Size size{60, 80};

    int64_t frame = 0;
    std::array<Rgba, size.area()> pixels{};
    /// What `unlikeness` compares. It holds colours and rough shading, and is no recognition of faces.
    std::array<uint8_t, 304> traits{};

    /// The part of a frame that the portrait of a detection shows. A face comes with hair and shoulders.
    static Box view_of(const Box& box, bool is_face);
    /// Works out `traits` from the pixels, given where among them the detection is.
    void describe(const Box& subject, bool is_face);
};

/// In the order of their frames.
using Portraits = std::vector<std::shared_ptr<const Portrait>>;

/// 0 for equal pictures.
int unlikeness(const Portrait& a, const Portrait& b);

}  // namespace framelane::review
