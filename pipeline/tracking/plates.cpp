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

bool bears_plates(std::string_view label) {
    return is_vehicle(label) || is_cycle(label) || is_same_name(label, "train");
}

Box Plates::Sighting::place_on(const Box& now, Size picture) const {
    const Axis across({vehicle.x, vehicle.right()}, {now.x, now.right()}, picture.width);
    const Axis down({vehicle.y, vehicle.bottom()}, {now.y, now.bottom()}, picture.height);
    const double scale = across.scale().value_or(down.scale().value_or(1));
    // A detector's boxes waver by about this share of their size.
    constexpr double waver = 0.04;
    return box_around({across.moved(plate.box.centre().x, scale), down.moved(plate.box.centre().y, scale)},
                      scale * plate.box.width + 2 * waver * now.width,
                      scale * plate.box.height + 2 * waver * now.height);
}

void Plates::add(Sighting sighting, Size picture) {
    const auto same = std::ranges::find_if(plates_, [&](const std::vector<Sighting>& earlier) {
        return earlier.back().frame < sighting.frame &&
               earlier.back().place_on(sighting.vehicle, picture).contains(sighting.plate.box.centre());
    });
    (same != plates_.end() ? *same : plates_.emplace_back()).push_back(std::move(sighting));
    // A parked car would gather stray detections for days.
    constexpr size_t most_places = 4;
    if (plates_.size() > most_places)
        plates_.erase(
            std::ranges::min_element(plates_, {}, [](const auto& each) { return each.back().plate.score; }));
}

void Plates::forget_before(int64_t frame) {
    for (std::vector<Sighting>& sightings : plates_)
        while (sightings.size() > 1 && sightings[1].frame <= frame) sightings.erase(sightings.begin());
}

std::vector<Detection> Plates::missed(int64_t frame, const Box& vehicle, Size picture,
                                      const Traces& traces) const {
    std::vector<Detection> found;
    const auto add_from = [&](const Sighting& sighting) {
        Detection plate = sighting.plate;
        plate.box = sighting.place_on(vehicle, picture);
        // A trace goes back only a few frames. Forwards, a passer-by may have led it astray.
        constexpr double agreement = 0.8;
        const std::optional<Box> traced = traces.box_of(sighting.trace, frame);
        if (!traced ||
            (frame > sighting.frame && intersection(*traced, plate.box).area() < agreement * traced->area()))
            found.push_back(std::move(plate));
    };
    for (const std::vector<Sighting>& sightings : plates_) {
        const auto next = std::ranges::lower_bound(sightings, frame, {}, &Sighting::frame);
        if (next != sightings.end() && next->frame == frame) continue;
        if (next != sightings.end()) add_from(*next);
        if (next != sightings.begin()) add_from(next[-1]);
    }
    return found;
}

}  // namespace framelane::tracking
