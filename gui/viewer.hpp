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
};

/// Returns when the window is closed or `stop` is requested. Throws `Error` if the window, or the input of
/// `settings`, cannot be opened.
void run_viewer(ViewerSettings settings, const Backend& backend, const Log& log, const std::stop_token& stop);

}  // namespace framelane::gui
