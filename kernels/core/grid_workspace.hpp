#pragma once

#include <cstddef>

namespace framelane::core {

/// Device memory through which the blocks of one launch combine their results. Launches on one stream may
/// share it. `ticket` is zero before a launch, and the launch leaves it so.
struct GridWorkspace {
    static constexpr int max_blocks = 2048;
    static constexpr size_t max_value_bytes = 64;

    void* partials = nullptr;  ///< `max_blocks * max_value_bytes` bytes.
    unsigned* ticket = nullptr;
};

}  // namespace framelane::core
