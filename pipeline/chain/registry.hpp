// The stage types that a chain can name.
#pragma once

#include "pipeline/chain/stage.hpp"

namespace framelane {

/// In the order of the reference page. stages/list.cpp defines it.
std::span<const StageType* const> stage_types();

/// Throws `UsageError` with the nearest name.
const StageType& find_stage_type(std::string_view name);

namespace stages {

/// The type that a stage's struct describes. The stage's own file instantiates it; see stages/define.hpp.
template <class Definition>
const StageType& type_of();

}  // namespace stages
}  // namespace framelane
