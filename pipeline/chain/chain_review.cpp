#include "pipeline/chain/chain_review.hpp"

#include <fmt/format.h>

#include <utility>

#include "pipeline/chain/preset.hpp"

namespace framelane {
namespace {

bool hides_motion(const StageSettings& stage) {
    return stage.value_of("motion") == Value(true);
}

}  // namespace

void review_preset(const std::filesystem::path& preset, const Log& log) {
    if (is_built_in(preset) && preset.stem() == "redact")
        log.warn(
            "the preset redact misses whoever sits, stands close or is cut off, and so most faces; "
            "the presets hide-people and hide-faces find them");
}

void review_chain(const Chain& chain, const Log& log, bool has_drawn_boxes) {
    bool has_detector = has_drawn_boxes;
    const StageSettings *in_effect = nullptr, *undone = nullptr, *undoer = nullptr;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled) continue;
        has_detector |= stage.type->detects;
        if (stage.type->redacts) {
            if (!has_detector && !hides_motion(stage))
                log.warn(stage.id +
                         " cannot hide anything, because no detector runs before it; put one there, "
                         "such as detect or import");
            in_effect = &stage;
        } else if (stage.type->reads_source && in_effect != nullptr) {
            undone = std::exchange(in_effect, nullptr);
            undoer = &stage;
        }
    }
    if (undone != nullptr && in_effect == nullptr)
        log.warn(
            fmt::format("{0} hides nothing, because {1} brings the original picture back; put {0} after {1}",
                        undone->id, undoer->id));
}

}  // namespace framelane
