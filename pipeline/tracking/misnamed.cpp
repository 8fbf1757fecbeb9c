#include "pipeline/tracking/misnamed.hpp"

#include <algorithm>

#include "pipeline/detection/classes.hpp"

namespace framelane::tracking {
namespace {

bool lies_mostly_in(const Box& box, const Box& other) {
    return intersection(box, other).area() > box.area() / 2;
}

/// A suitcase or a pram moves too, but not by itself.
bool is_with_a_person(const Box& box, std::span<const Detection> detections) {
    return std::ranges::any_of(detections, [&](const Detection& other) {
        return is_same_class(other.label, "person") && intersection(box, other.box.grown(0.25)).area() > 0;
    });
}

std::string vehicle_behind(std::string_view label) {
    if (is_same_name(label, "train")) return "truck";
    return resembles_a_car_from_above(label) ? "car" : "";
}

}  // namespace

std::vector<Detection> misnamed_among(const OtherClasses& others, std::span<const Detection> kept,
                                      double start_score, Size picture) {
    std::vector<Detection> misnamed;
    for (Detection other : others.detections) {
        const auto explains = [&](const Detection& known) {
            return lies_mostly_in(other.box, known.box) || lies_mostly_in(known.box, other.box);
        };
        const auto surely_explains = [&](const Detection& known) {
            return known.score >= start_score && explains(known);
        };
        // Whoever leaves out a class of road user does not want it under another name.
        if (is_vehicle(other.label) || is_cycle(other.label) || is_same_class(other.label, "person"))
            continue;
        // A whole road is often taken for a train.
        if (other.box.area() > box_of(picture).area() / 2) continue;
        if (std::ranges::any_of(kept, surely_explains) || std::ranges::any_of(misnamed, explains)) continue;
        const bool is_driven = others.keeps_cars && !is_with_a_person(other.box, kept) &&
                               !is_with_a_person(other.box, others.detections);
        other.label = is_driven ? vehicle_behind(other.label) : "";
        misnamed.push_back(std::move(other));
    }
    return misnamed;
}

}  // namespace framelane::tracking
