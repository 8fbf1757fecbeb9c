#pragma once

#include <cstdint>
#include <span>

namespace framelane {

/// The TrueType file that is built into the program.
std::span<const uint8_t> font_file();

}  // namespace framelane
