#pragma once

#include "kernels/detect/letterbox.hpp"
#include "kernels/net/program.hpp"
#include "kernels/queue.hpp"

namespace framelane::net {

/// The frames of one run.
struct Batch {
    std::byte* workspaces = nullptr;  ///< One after the other, in the device's memory.
    int frames = 1;
    /// One for each frame, in pooled host memory. It is set if a value is too large for half precision, and
    /// the frame's outputs then mean nothing.
    int* overflows = nullptr;
};

/// A program with its weights on a GPU. Any queue of that device may run it, and several at once. A frame's
/// outputs are the same bytes in any batch.
class LoadedProgram {
public:
    virtual ~LoadedProgram() = default;

    /// Enqueues writing the first map of one frame.
    virtual void put_picture(Queue& queue, const Letterbox& picture, std::byte* workspace) const = 0;
    virtual void run(Queue& queue, const Batch& batch) const = 0;
};

/// `queue` is a GPU's. It waits for the upload. Throws `Error`.
std::unique_ptr<LoadedProgram> load_program(Queue& queue, const Program& program);

}  // namespace framelane::net
