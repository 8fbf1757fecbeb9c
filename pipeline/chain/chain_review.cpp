#include "pipeline/chain/chain_review.hpp"

#include <fmt/format.h>

#include <utility>

#include <algorithm>
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane {
namespace {

void require_class(const std::string& name, const Vocabulary& given, const std::string& stage_id) {
    const std::vector<std::string_view> labels(given.labels.begin(), given.labels.end());
    const auto is_it = [&](std::string_view label) { return is_same_name(label, name); };
    if (labels.empty() || std::ranges::any_of(labels, is_it)) return;
    const std::string_view closest = nearest(name, labels);
    if (edit_distance(lowercase(name), lowercase(std::string(closest))) <= (name.size() + 1) / 5)
        throw UsageError(
            fmt::format("{} cannot hide '{}', which no detector before it finds; did you mean '{}'?",
                        stage_id, name, closest));
    if (given.is_complete)
        throw UsageError(fmt::format(
            "{} cannot hide '{}', which no detector before it finds; add one that does", stage_id, name));
}

}  // namespace

void review_preset(const std::filesystem::path& preset, const Log& log) {
    if (is_built_in(preset) && preset.stem() == "redact")
        log.warn(
            "the preset redact misses whoever sits, stands close or is cut off, and so most faces; "
            "the presets hide-people and hide-faces find them");
}

void refuse_uncovering(const Chain& chain) {
    const StageSettings* hider = nullptr;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled) continue;
        if (stage.type->reads_source && hider != nullptr)
            throw UsageError(
                fmt::format("{1} would bring back the picture that {0} has hidden; put {0} after {1}",
                            hider->id, stage.id));
        if (stage.type->hiding) hider = &stage;
    }
}

void require_detector(const Chain& chain, bool has_other_boxes) {
    bool has_boxes = has_other_boxes;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled) continue;
        has_boxes |= stage.type->detects;
        if (stage.type->hiding && !has_boxes && !stage.type->hiding(stage.values).motion)
            throw UsageError(stage.id +
                             " cannot hide anything, because no detector runs before it; put one there, "
                             "such as detect or import");
    }
}

void require_classes(const Chain& chain) {
    for (auto stage = chain.begin(); stage != chain.end(); ++stage) {
        if (!stage->enabled || !stage->type->hiding) continue;
        const Names classes = stage->type->hiding(stage->values).classes;
        if (classes.list().empty()) continue;
        Vocabulary given;
        for (const StageSettings& earlier : std::span(chain.begin(), stage)) {
            if (!earlier.enabled || !earlier.type->detects) continue;
            const Vocabulary own = earlier.type->make(earlier.values)->vocabulary();
            given.labels.insert(given.labels.end(), own.labels.begin(), own.labels.end());
            given.is_complete &= own.is_complete;
        }
        for (const std::string& name : classes.list()) require_class(name, given, stage->id);
    }
}

}  // namespace framelane
