#pragma once

#include <array>
#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::tracking {

/// Follows whatever is in a box from frame to frame, without a detector. It correlates a template in which a
/// pixel counts as much as its colour is rare around the box, so that it does not stick to the background.
/// The idea of weighing by colour is that of Bertinetto et al.'s Staple and Lukežič et al.'s CSR-DCF.
class TemplateTracker {
public:
    using Colors = ImageView<const Rgba>;

    /// It works best on pictures that are scaled to give the box about this side.
    static constexpr double usual_side = 32;

    /// The pictures are in host memory, and all of one size.
    TemplateTracker(Colors picture, const Box& box);

    /// Where the content is in the next picture, which is `seconds` away. While it cannot be found, the box
    /// goes on as it went. Nothing once that has lasted too long, or the box has left the picture.
    std::optional<Box> advance(Colors picture, double seconds);

private:
    static constexpr size_t color_bins = 1 << 12;
    using Color = std::array<float, 3>;
    using Histogram = std::array<float, color_bins>;

    /// The cells of a box, and some more on each side.
    struct Patch {
        Size size;
        std::vector<Color> colors;
        std::vector<float> likeness;  ///< How likely each cell's colour belongs to the content.
    };

    struct Match {
        Box box;
        double correlation = 0, score = 0;
    };

    static size_t bin_of(const Color& color);
    Patch sample(Colors picture, const Box& box, int margin) const;
    Match compare(const Patch& patch, int left, int top) const;
    Match search(Colors picture, const Box& around, int reach) const;
    void learn(Colors picture, float rate);

    Box box_;
    Size grid_;
    Point velocity_;
    double seconds_lost_ = 0;
    Histogram inside_{}, around_{};
    std::vector<Color> template_;
    std::vector<float> window_;   // High in the middle of the box.
    std::vector<float> weights_;  // They add up to 1.
    Color mean_{};
    float variance_ = 0;
};

}  // namespace framelane::tracking
