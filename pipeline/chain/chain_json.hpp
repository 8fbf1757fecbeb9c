// Chains and stage types as JSON, for other programs to read.
#pragma once

#include "pipeline/chain/chain.hpp"

namespace framelane {

/// With the keys of a preset, and every value.
std::string preset_json(const Chain& chain);

std::string stage_types_json(std::span<const StageType* const> types);

}  // namespace framelane
