// What the user can ask for. The menus, the keyboard and the help all work from this one table.
#pragma once

#include <span>

#include "gui/workspace.hpp"

namespace framelane::gui {

struct Action {
    std::string menu, name;
    Chord chord;
    void (*run)(Workspace&);
    /// Always, if left out.
    bool (*is_possible)(const Workspace&) = nullptr;
    /// For an action that switches something.
    bool (*is_on)(const Workspace&) = nullptr;
    bool repeats = false;  ///< While its key is held.

    bool can_run(const Workspace& workspace) const {
        return is_possible == nullptr || is_possible(workspace);
    }
};

std::span<const Action> actions();

/// There is one of that name.
const Action& find_action(std::string_view name);

/// If it is possible. A failure becomes a notice.
void perform(const Action& action, Workspace& workspace);
void perform(std::string_view name, Workspace& workspace);
void perform_shortcut(Workspace& workspace);

/// Such as "Ctrl+S"; empty for no key.
std::string chord_text(Chord chord);

}  // namespace framelane::gui
