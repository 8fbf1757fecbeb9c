// How well two thumbnails agree when one is shifted.
#pragma once

#include "pipeline/tracking/thumbnail.hpp"

namespace framelane::tracking {

struct Fit {
    /// Unrelated shots stay below this correlation at any shift.
    static constexpr double related = 0.4;
    /// From this one on, the shift is the camera's.
    static constexpr double convincing = 0.6;

    int x = 0, y = 0;
    double correlation = 0;
};

Fit fit_at(const Thumbnail::Detail& before, const Thumbnail::Detail& after, int dx, int dy);

/// It searches a quarter of the picture each way.
Fit best_fit(const Thumbnail::Detail& before, const Thumbnail::Detail& after);

/// Whether the levels of more than half of the scene have changed noticeably.
bool differs_mostly(const Thumbnail& before, const Thumbnail& after);

}  // namespace framelane::tracking
