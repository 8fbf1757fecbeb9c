// A library lives in somebody else's process, and leaves alone what belongs to the whole of that.
#pragma once

#include <atomic>

namespace framelane {

/// Set before anything else is called. The CUDA device's flags and libav's logger then stay as they are.
inline std::atomic<bool> is_embedded = false;

}  // namespace framelane
