// Reports and outlines as MessagePack, which takes a fifth of their room.
#pragma once

#include "pipeline/review/analysed_frame.hpp"

namespace framelane::review {

std::string pack_remarks(const Remarks& remarks);
/// Throws `Error` if the bytes are anything else.
Remarks unpack_remarks(std::string_view bytes);

}  // namespace framelane::review
