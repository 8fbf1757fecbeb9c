#pragma once

#include <functional>

namespace framelane {

class Backend;
struct SourceFrame;

/// What may be done to frames before they are in order, and so before they have their number and time.
struct Precomputation {
    using Step = std::function<void(SourceFrame&)>;

    /// Makes the step for one thread. Without it, a file is never decoded in parallel.
    std::function<Step(Backend&)> make;
    bool keeps_pixels = true;
};

}  // namespace framelane
