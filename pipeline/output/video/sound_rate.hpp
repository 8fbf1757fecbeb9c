#pragma once

namespace framelane {

/// Samples a second, of all sound that is decoded.
constexpr int sound_rate = 48000;

}  // namespace framelane
