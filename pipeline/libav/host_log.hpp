// Sharing libav's log with a program that has loaded Framelane.
#pragma once

namespace framelane {

/// Threads inherit their names, so this one tells all of ours from the host's.
constexpr const char* own_thread_name = "framelane";

/// Call it on being loaded. If libav has come with us, the host has set no logger yet. Until it does, the
/// lines of our own threads are taken as in the command, and all others are printed as ever.
void share_log_with_host();

}  // namespace framelane
