// Mistakes in a redaction that its chain alone shows.
#pragma once

#include <filesystem>

#include "pipeline/base/log.hpp"
#include "pipeline/chain/chain.hpp"

namespace framelane {

/// Warns of the limits of a built-in preset's detector.
void warn_of_preset_limits(const std::filesystem::path& preset, const Log& log);

/// Throws a `Stage::misfit` as `Error` if the chain hides, since it would then hide the wrong places.
/// Otherwise it is a warning.
void report_misfit(const std::string& misfit, const Chain& chain, const Log& log);

// Each of these throws `UsageError`.

/// Refuses a stage that would bring back what an earlier one has hidden.
void refuse_uncovering(const Chain& chain);

/// Refuses a stage that is to hide, but gets no boxes. `has_other_boxes` says that a reviewer or a caller
/// gives some.
void require_detector(const Chain& chain, bool has_other_boxes);

/// Refuses a class that a stage depends on, but that no detector gives. It may load the detectors' models.
void require_classes(const Chain& chain);

}  // namespace framelane
