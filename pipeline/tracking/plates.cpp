#include "pipeline/tracking/plates.hpp"

#include "pipeline/detection/classes.hpp"

namespace framelane::tracking {
namespace {

/// A box along one axis.
struct Span {
    double begin, end;

    double length() const { return end - begin; }
};

/// A vehicle then and now, along one axis. An end at the picture's edge is not the vehicle's own.
struct Axis {
    Axis(Span before, Span after, int picture)
        : then(before),
          now(after),
          has_begin(std::min(then.begin, now.begin) > edge * picture),
          has_end(std::max(then.end, now.end) < (1 - edge) * picture) {}

    std::optional<double> scale() const {
        return has_begin && has_end ? std::optional(now.length() / then.length()) : std::nullopt;
    }

    double moved(double place, double by_scale) const {
        if (has_begin == has_end) return now.begin + (place - then.begin) * now.length() / then.length();
        return has_begin ? now.begin + by_scale * (place - then.begin)
                         : now.end + by_scale * (place - then.end);
    }

    static constexpr double edge = 0.01;
    Span then, now;
    bool has_begin, has_end;
};

}  // namespace

bool is_plate(std::string_view label) {
    return std::ranges::any_of(std::array{"plate", "license plate", "licence plate", "number plate"},
                               [&](const char* name) { return is_same_name(label, name); });
}

bool may_bear(std::string_view label, const Box& box, const Box& plate) {
    return (is_vehicle(label) || is_cycle(label)) && box.area() > plate.area() &&
           box.contains(plate.centre());
}

Box plate_on(const Box& vehicle, const PlateSighting& sighting, Size picture) {
    const Box& then = sighting.vehicle;
    const Box& plate = sighting.plate.box;
    const Axis across({then.x, then.right()}, {vehicle.x, vehicle.right()}, picture.width);
    const Axis down({then.y, then.bottom()}, {vehicle.y, vehicle.bottom()}, picture.height);
    const double scale = across.scale().value_or(down.scale().value_or(1));
    // A detector's boxes waver by about this share of their size.
    constexpr double waver = 0.04;
    return box_around({across.moved(plate.centre().x, scale), down.moved(plate.centre().y, scale)},
                      scale * plate.width + 2 * waver * vehicle.width,
                      scale * plate.height + 2 * waver * vehicle.height);
}

}  // namespace framelane::tracking
