// The files behind an input's name. libavformat opens a playlist's members only as it reaches them and
// has no call that lists them, so playlists are read here too.
#pragma once

#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/sequence.hpp"

namespace framelane {

/// The names in an ffconcat, HLS or DASH playlist, as patterns for glob(3) that are relative to its folder.
/// Nothing for any other text. `format` is the one that the user named, if any.
std::vector<std::string> playlist_entries(const std::string& text, const std::string& format);

/// Every local file that reading the input may open: itself, and the members of a sequence, a folder, a
/// filter graph or a playlist, to any depth. A playlist that comes through a pipe is not looked into.
std::vector<std::filesystem::path> files_of(const InputSettings& input, SequenceIndex& sequences);

}  // namespace framelane
