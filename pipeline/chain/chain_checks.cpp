#include "pipeline/chain/chain_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane {
namespace {

/// `refusal` is such as "redact cannot hide".
void require_class(const std::string& name, const Vocabulary& given, const std::string& refusal) {
    const std::vector<std::string_view> labels(given.labels.begin(), given.labels.end());
    const auto is_it = [&](std::string_view label) { return is_same_name(label, name); };
    if (labels.empty() || std::ranges::any_of(labels, is_it)) return;
    const std::string fault = fmt::format("{} '{}', which no detector before it finds", refusal, name);
    const std::string_view closest = nearest(name, labels);
    if (edit_distance(lowercase(name), lowercase(std::string(closest))) <= (name.size() + 1) / 5)
        throw UsageError(fmt::format("{}; did you mean '{}'?", fault, closest));
    if (given.is_complete) throw UsageError(fault + "; add one that does");
}

Vocabulary vocabulary_of(std::span<const StageSettings> stages) {
    Vocabulary given;
    for (const StageSettings& stage : stages) {
        if (!stage.enabled || !stage.type->detects) continue;
        const Vocabulary own = stage.type->make(stage.values)->vocabulary();
        given.labels.insert(given.labels.end(), own.labels.begin(), own.labels.end());
        given.is_complete &= own.is_complete;
    }
    return given;
}

}  // namespace

void warn_of_preset_limits(const std::filesystem::path& preset, const Log& log) {
    if (is_built_in(preset) && preset.stem() == "redact")
        log.warn(
            "the preset redact misses whoever sits, stands close or is cut off, and so most faces; "
            "the presets hide-people and hide-faces find them");
}

void report_misfit(const std::string& misfit, const Chain& chain, const Log& log) {
    if (ChainTraits(chain).hides()) throw Error(misfit);
    log.warn(misfit);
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
        for (size_t i = 0; stage->enabled && i < stage->values.size(); ++i) {
            const std::string_view action = stage->type->params[i].action_on_classes;
            const Names classes(action.empty() ? "" : to_text(stage->values[i]));
            if (classes.list().empty()) continue;
            const Vocabulary given = vocabulary_of({chain.begin(), stage});
            for (const std::string& name : classes.list())
                require_class(name, given, fmt::format("{} cannot {}", stage->id, action));
        }
    }
}

}  // namespace framelane
