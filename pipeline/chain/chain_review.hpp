// Warnings of a chain that runs, but does not do what its user expects.
#pragma once

#include <filesystem>

#include "pipeline/chain/chain.hpp"

namespace framelane {

/// Warns of a stage that redacts but cannot hide anything, which the chain alone shows.
void review_chain(const Chain& chain, const Log& log, bool has_drawn_boxes = false);

/// Warns of a built-in preset that has to stay as it is, although better ones have come.
void review_preset(const std::filesystem::path& preset, const Log& log);

}  // namespace framelane
