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

/// A viewer's analysis has portraits, and is kept even if it is unfinished. Portraits show whom the video is
/// to hide, so nothing else takes them.
enum class Purpose : uint8_t { output, viewer };

/// Fills an empty analysis, from the cache as far as that has it and otherwise at full speed. It ends it
/// whatever happens. Throws `Error`.
void analyse(InputSettings input, const Chain& chain, Purpose purpose, Analysis& analysis, Backend& backend,
             const Log& log, const std::stop_token& stop, const OnAnalysed& on_frame);

}  // namespace framelane::review
