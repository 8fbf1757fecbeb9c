#pragma once

#include <stop_token>

#include "pipeline/base/log.hpp"
#include "pipeline/chain/watchers.hpp"
#include "pipeline/settings/run_spec.hpp"

namespace framelane::gui {

struct ViewerSettings {
    RunSpec spec;         ///< As the command line gave it. The rest is made from it.
    InputSettings input;  ///< Without a name, the window offers what there is to open.
    Chain chain;
    std::filesystem::path preset;  ///< The user's file that the chain came from, if it did.
    std::optional<PresetWatcher> watcher;
    OutputSettings stream;  ///< Where the first input goes, if anywhere.
    /// What the preset holds, if the user has to be asked first. `chain` then lacks its kernels.
    std::optional<Chain> unapproved;
    /// A camera that was opened from a wall has these. Saving then gives its chain back to the wall.
    std::string camera;
    std::function<void(const Chain&)> save_to_wall;
};

class Window;

/// As `run_viewer`, in a window that is open already. It also returns when the user goes back to the wall.
void run_workspace(Window& window, ViewerSettings settings, const Backend& backend, const Log& log,
                   const std::stop_token& stop);

/// Returns when the window is closed or `stop` is requested. Throws `Error` if the window, or the input of
/// `settings`, cannot be opened.
void run_viewer(ViewerSettings settings, const Backend& backend, const Log& log, const std::stop_token& stop);

}  // namespace framelane::gui
