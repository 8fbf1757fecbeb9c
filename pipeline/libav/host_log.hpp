#pragma once

namespace framelane {

/// A guest calls it when it is loaded. If libav has come with it, the host has set no logger yet.
/// `LogCapture` then works until the host does, and all other lines are printed as ever.
void share_log_with_host();

}  // namespace framelane
