// What the viewer keeps between runs, under $XDG_STATE_HOME/framelane.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace framelane::gui {

/// The latest first.
std::vector<std::string> recent_inputs();
/// A name that may hold a secret is not kept. Throws `Error`.
void note_recent_input(const std::string& name);

/// Presets of changes that were never saved, the latest first.
std::vector<std::filesystem::path> unsaved_chains();
/// A name for another, which no other viewer uses.
std::filesystem::path new_unsaved_chain();

}  // namespace framelane::gui
