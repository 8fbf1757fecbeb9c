#pragma once

#include <functional>
#include <memory>

namespace framelane {

class Backend;
struct SourceFrame;

/// Works on the frames of one thread, and may have several under way.
class Precomputer {
public:
    virtual ~Precomputer() = default;

    /// The frame has to stay until it is finished.
    virtual void start(SourceFrame& frame) = 0;
    /// Finishes the oldest frame, and returns whether it did. It waits for that if it has no room for
    /// another, or if `must`.
    virtual bool finish_oldest(bool must) = 0;
};

/// What may be done to frames before they are in order, and so before they have their number and time.
struct Precomputation {
    /// Without it, a file is never decoded in parallel.
    std::function<std::unique_ptr<Precomputer>(Backend&)> make;
    bool keeps_pixels = true;
};

}  // namespace framelane
