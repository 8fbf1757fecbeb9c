#pragma once

#include <fmt/format.h>

#include <set>

#include "pipeline/base/text.hpp"
#include "pipeline/detection/classes.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

/// The `classes` parameter of a stage that acts on detections.
class ClassChoice {
public:
    Names classes;

    static Param classes_param(std::string_view help, std::string_view action = "") {
        return {.name = "classes", .help = help, .action_on_classes = action};
    }

    bool is_chosen(const Detection& detection) const {
        if (!classes.list().empty()) labels_met_.insert(detection.label);
        return classes.admits(detection.label);
    }

    /// A misspelt class would otherwise pass in silence. A usual one may just not be in this video.
    void diagnose_classes(const InputExtent& extent, const Log& log) const {
        if (!extent.is_final || labels_met_.empty()) return;
        const std::vector<std::string_view> met(labels_met_.begin(), labels_met_.end());
        for (const std::string& name : classes.list()) {
            const auto is_it = [&](std::string_view label) { return is_same_name(label, name); };
            if (std::ranges::none_of(met, is_it) && std::ranges::none_of(coco_classes, is_it) &&
                !is_it("face") && !is_it("plate"))
                log.warn(fmt::format("no detection had the label '{}'; did you mean '{}'?", name,
                                     nearest(name, met)));
        }
    }

private:
    mutable std::set<std::string> labels_met_;  // No frame's result depends on it.
};

}  // namespace framelane::stages
