// Going on with an unfinished analysis. The tracker's memory is not stored, so it goes through the analysed
// frames again. The detectors take nearly all of the time, and are spared that.
#pragma once

#include "pipeline/engine/engine.hpp"
#include "pipeline/review/analysis.hpp"

namespace framelane::review {

/// The engine's chain, which is the analysed stages. Up to the frame `last`, its detectors give the findings
/// of the analysis, which outlives the chain. Returns nothing if those cannot stand for what comes before
/// `track`.
std::optional<Chain> recalling(const Engine& engine, const Analysis& analysis, int64_t last);

}  // namespace framelane::review
