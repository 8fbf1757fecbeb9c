// A detection on its way from Python.
#pragma once

#include <tuple>

#include "pipeline/frame/box.hpp"

namespace framelane::python {

/// x, y, width, height, score, label, track, interpolated, kept, own fields, and whether it is one of the
/// frame's own.
using Row = std::tuple<double, double, double, double, double, std::string, std::optional<int64_t>, bool,
                       bool, std::string, bool>;

inline Detection detection_of(const Row& row) {
    const auto& [x, y, width, height, score, label, track, interpolated, is_kept, own_fields, is_frames] =
        row;
    return {.box = {x, y, width, height},
            .score = score,
            .label = label,
            .track = track,
            .interpolated = interpolated,
            .is_kept = is_kept,
            .own_fields = own_fields};
}

inline bool is_frames_own(const Row& row) {
    return std::get<std::tuple_size_v<Row> - 1>(row);
}

}  // namespace framelane::python
