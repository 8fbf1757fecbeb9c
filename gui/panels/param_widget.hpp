#pragma once

#include "pipeline/chain/parameter.hpp"

namespace framelane::gui {

enum class ParamWish : uint8_t { none, file };

/// Draws the widget that suits the parameter, and keeps `value` valid. Returns what the user wants to be
/// asked for.
ParamWish draw_param(std::string_view stage_id, const Param& param, Value& value);

}  // namespace framelane::gui
