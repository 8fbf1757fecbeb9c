// Drives an input through a chain's analysed stages.
#pragma once

#include <stop_token>

#include "pipeline/run/review/analysis_cache.hpp"

namespace framelane::review {

/// Without its range, and not paced as a live one.
InputSettings whole_input(InputSettings input);

/// Gets each frame that has been added, and the input's length in seconds if that is known. It returns
/// whether more frames are wanted.
using OnAnalysed = std::function<bool(const FrameFacts&, std::optional<double>)>;

/// Portraits show whom the video is to hide, so they are taken only for a viewer.
enum class Portraits : uint8_t { none, take };

/// Fills an empty analysis, from the cache or at full speed, and ends it whatever happens. Throws `Error`.
void analyse(const InputSettings& input, const Chain& chain, Portraits portraits, Analysis& analysis,
             Backend& backend, const Log& log, const std::stop_token& stop, const OnAnalysed& on_frame);

}  // namespace framelane::review
