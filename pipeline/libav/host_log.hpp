// Sharing libav's log with a program that has loaded Framelane.
#pragma once

namespace framelane {

/// Threads inherit their names, so this one tells all of ours from the host's.
constexpr const char* own_thread_name = "framelane";

/// Call it on being loaded. Until the host sets a logger, the lines of our own threads are taken as in the
/// command, because they may quote an address with its token. All others are printed as ever.
void share_log_with_host();

}  // namespace framelane
