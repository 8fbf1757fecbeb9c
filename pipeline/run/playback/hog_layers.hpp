// Pictures of what a `hog` stage saw. Its pyramid has at least one level.
#pragma once

#include "pipeline/detection/hog_details.hpp"
#include "pipeline/run/playback/inspection.hpp"

namespace framelane {

/// At each place, the best score of an object of any size that has its centre there: dark far below the
/// threshold, red at it, and yellow well above.
Layer heat_map(Backend& backend, const HogDetails& hog);

/// The level that `glyphs` draws: `fraction` of the way through those coarse enough to be legible.
const HogLevel& glyph_level(const HogDetails& hog, double fraction);

/// In each cell, a stroke along the edges of each direction, as bright as they are strong.
Layer glyphs(Backend& backend, const HogDetails& hog, double fraction);

}  // namespace framelane
