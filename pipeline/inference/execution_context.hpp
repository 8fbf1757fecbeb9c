#pragma once

#include <shared_mutex>

#include "kernels/algorithms.hpp"
#include "pipeline/inference/graph/tensor.hpp"

namespace framelane::inference {

/// One run of a network on one picture.
struct Request {
    Picture picture;
    PixelCoding coding;
    Rect content;  ///< Where the picture lies in the network's input.
    /// Enqueues whatever needs the outputs, which are overwritten after it.
    std::function<void(Backend& queue, const Tensors& outputs)> read;
    Orientation orientation;
    /// When the picture is complete. Requests for one picture share it, which saves the driver much work.
    /// Without it, the run follows all that its caller has enqueued.
    EventPtr ready;

    Letterbox letterbox() const { return {picture, coding, content, orientation}; }
};

/// A network that is set up for one size of input, with a queue and memory of its own. One thread uses it at
/// a time.
class ExecutionContext {
public:
    virtual ~ExecutionContext() = default;

    virtual Backend& backend() const = 0;
    /// Their shapes are those of every run.
    virtual const Tensors& outputs() const = 0;
    /// The most requests in one batch.
    virtual size_t capacity() const { return 1; }
    /// The batch before it is done. Throws `Error`.
    virtual void enqueue(std::span<const Request> batch) = 0;
    /// Of the last batch, once it is done: whether a value was too large for the context's precision.
    virtual bool has_overflowed(size_t /*request*/) const { return false; }
};

/// Makes a context on the backend that it is given. Several threads may call it at once. Throws `Error`.
using ContextMaker = std::function<std::unique_ptr<ExecutionContext>(std::unique_ptr<Backend>)>;

/// Setting ONNX Runtime up waits for the whole device, which fails while any queue is being recorded. So that
/// shares this mutex, and recording owns it.
inline std::shared_mutex recording_mutex;

}  // namespace framelane::inference
