// The contexts of one model at one size, on one device. All chains and threads of the process share them.
#pragma once

#include "pipeline/inference/execution_context.hpp"

namespace framelane::inference {

/// A request that waits, is under way or is done. Its pool must stay until it is done.
class ForwardPass : public SideWork {
public:
    /// Once it is done: whether its outputs were spoilt by a value that was too large for half precision.
    /// Throws `Error` if it failed.
    virtual bool has_overflowed() const = 0;
};

class Pool {
public:
    virtual ~Pool() = default;

    /// Their shapes are those of every run.
    const Tensors& outputs() const { return outputs_; }

    /// The run may rest until somebody asks whether a run
    /// of this pool is done, so that requests which are made together share a batch.
    virtual std::shared_ptr<const ForwardPass> submit(Backend& caller, Request request) = 0;

protected:
    void describe_outputs(const ExecutionContext& context) {
        for (const Tensor& output : context.outputs())
            outputs_.push_back({output.name, output.type, output.shape});
    }

private:
    Tensors outputs_;
};

/// How many frames one chain should have under way for its networks, besides the engine's usual ones.
constexpr int frames_for_networks = 4;

// Both set the first context up at once, and throw `Error` if that fails.

std::unique_ptr<Pool> open_gpu_pool(ContextMaker make_context, size_t most_contexts, const Backend& backend);
/// `contexts_with` is given the threads of one context. This pool also serves a caller on a GPU, by
/// downloading its pictures.
std::unique_ptr<Pool> open_cpu_pool(const std::function<ContextMaker(int)>& contexts_with, int threads,
                                    Size input);

}  // namespace framelane::inference
