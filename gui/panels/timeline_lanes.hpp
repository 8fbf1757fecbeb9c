#pragma once

#include "gui/session.hpp"
#include "gui/widgets.hpp"

namespace framelane::gui {

/// Where a stretch of time lies on the screen.
struct TimeAxis {
    Range seconds;
    float left, length;

    float at(double time) const {
        return left + length * static_cast<float>(
                                   std::clamp((time - seconds.low) / (seconds.high - seconds.low), 0.0, 1.0));
    }
    double time_at(float x) const {
        return std::lerp(seconds.low, seconds.high, std::clamp((x - left) / length, 0.0F, 1.0F));
    }
};

/// 0 if there is nothing to show.
float lanes_height(const Session& session);
/// Below the timeline's bar: the stops, the tracks, and what is drawn or muted.
void draw_lanes(const Session& session, const TimeAxis& axis, float top);

}  // namespace framelane::gui
