#pragma once

#include <string>
#include <string_view>

#include "kernels/primitives.hpp"
#include "kernels/queue.hpp"

namespace framelane {

/// A queue on a GPU or the CPU, and the primitives that run on it.
class Backend : public Queue, public Primitives {
public:
    /// "cuda" or "cpu".
    virtual std::string_view name() const = 0;
    virtual std::string description() const = 0;
    /// Another queue on the same device, for another thread.
    virtual std::unique_ptr<Backend> fork() const = 0;
};

}  // namespace framelane
