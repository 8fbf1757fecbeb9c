#pragma once

#include <fmt/format.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/frame/frame.hpp"

namespace framelane::library {

/// A caller's detections, in the order in which a detector gives them. Throws `UsageError`.
inline std::vector<Detection> checked_detections(std::vector<Detection> detections) {
    for (const Detection& detection : detections) {
        const Box& box = detection.box;
        const auto is_sane = [](double pixels) { return std::abs(pixels) <= 100.0 * max_side; };
        if (!std::ranges::all_of(std::array{box.x, box.y, box.width, box.height}, is_sane) || box.width < 0 ||
            box.height < 0 || !std::isfinite(detection.score))
            throw UsageError(
                fmt::format("x={} y={} width={} height={} score={} is no detection; it needs finite numbers, "
                            "in pixels, and no negative size",
                            box.x, box.y, box.width, box.height, detection.score));
    }
    std::erase_if(detections, [](const Detection& detection) { return detection.box.area() == 0; });
    std::ranges::stable_sort(detections, std::greater{}, &Detection::score);
    return detections;
}

}  // namespace framelane::library
