#pragma once

#include <string>
#include <string_view>

#include "kernels/primitives.hpp"
#include "kernels/queue.hpp"

namespace framelane {

/// What runs a neural network. `automatic` takes our own kernels where they can.
enum class Inference : uint8_t { automatic, builtin, onnxruntime };

/// A queue on a GPU or the CPU, and the primitives that run on it.
class Backend : public Queue, public Primitives {
public:
    /// "cuda" or "cpu".
    virtual std::string_view name() const = 0;
    virtual std::string description() const = 0;
    /// Another queue on the same device, for another thread.
    virtual std::unique_ptr<Backend> fork() const = 0;
    /// From now on, a fork that is dropped leaves its memory to the next one, for as long as this backend
    /// lives. That pays where forks are short-lived, because allocating on a GPU holds up all its threads.
    virtual void recycle_forks() {}

    /// A fork has the same.
    Inference inference = Inference::automatic;
};

}  // namespace framelane
