#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace framelane {

/// Lowers the priority of this thread and of those that it starts, so that a slow chain leaves the controls
/// smooth.
inline void yield_to_the_window() {
    constexpr int step = 10, lowest = 19;
    setpriority(PRIO_PROCESS, gettid(), std::min(getpriority(PRIO_PROCESS, getpid()) + step, lowest));
}

}  // namespace framelane
