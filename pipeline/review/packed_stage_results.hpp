// Reports and outlines as MessagePack, which takes a fifth of their room.
#pragma once

#include "pipeline/review/analysed_frame.hpp"

namespace framelane::review {

std::string pack_stage_results(const StageResults& stage_results);
/// Throws `Error` if the bytes are anything else.
StageResults unpack_stage_results(std::string_view bytes);

}  // namespace framelane::review
