#pragma once

#include <unordered_map>

#include "pipeline/review/review.hpp"

namespace framelane::review {

/// Tells what a chain hides in any frame of a review, without any picture.
class Coverage {
public:
    /// Both outlive it. A chain that hides nothing is taken to cover each box as it is.
    Coverage(const Review& review, const ChainTraits& traits);

    /// Whether covers and drawn boxes together hide nearly all of it. `except` is the id of a track whose own
    /// covers are not to count.
    bool hides(const Box& box, int64_t frame, std::optional<int64_t> except = std::nullopt);

private:
    struct Shape {
        Box box;
        std::optional<int64_t> track;
        const Hiding* hiding;
    };

    const std::vector<Shape>& shapes_in(int64_t frame);

    const Review& review_;
    std::vector<Hiding> hidings_;
    int64_t hold_;
    std::unordered_map<int64_t, std::vector<Shape>> shapes_;
};

}  // namespace framelane::review
