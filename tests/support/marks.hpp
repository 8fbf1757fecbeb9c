// A video with marks that a redaction has to remove, and a search for them in whatever a run has written.
#pragma once

#include <set>

#include "pipeline/frame/box.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {

/// It has 3 s at 20 frames a second. Everything that is marked comes in the second half, so that a chain may
/// begin to hide before it.
struct MarkedVideo {
    static constexpr int frames = 60, first_marked = 30, first_enlarged = 44;
    static constexpr Size size{192, 108};
    /// Two chequered squares, in the first frame's pixels.
    static constexpr Box person{24, 30, 36, 36}, screen{120, 42, 36, 36};
    /// Of the tone in the main sound, as a player shows them. The sound starts before the picture.
    static constexpr double tone_start = 2.2, tone_end = 2.6;

    /// Makes both.mkv, whose size grows by half, and steady.mkv. They also have a second sound with a tone,
    /// and a name in their subtitles and chapters. The main sound of both-quiet.mkv and steady-quiet.mkv has
    /// no tone.
    static void make(const Scratch& folder);
};

/// Searches all files below that folder, whatever their kind. Returns such as "square in out/a.mp4".
std::set<std::string> marks_in(const Scratch& folder, const std::string& below);

}  // namespace framelane::test
