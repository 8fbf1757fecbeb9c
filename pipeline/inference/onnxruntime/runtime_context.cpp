#include "pipeline/inference/onnxruntime/runtime_context.hpp"

#include <mutex>

#include "kernels/error.hpp"

namespace framelane::inference {
namespace {

class RuntimeContext final : public ExecutionContext {
public:
    RuntimeContext(const Model& model, Size size, std::unique_ptr<Backend> backend, int threads)
        : backend_(std::move(backend)),
          size_(size),
          inputs_(model.make_inputs(*backend_, size)),
          session_(model.open(inputs_, backend_->cuda_handles(), threads)) {
        outputs_ = session_.try_out();
        for (Tensor& output : outputs_) output.memory = backend_->pool(Memory::device).take(output.bytes());
        session_.bind_outputs(outputs_);
    }

    ~RuntimeContext() override {
        try {
            backend_->finish();
        } catch (const Error&) {
            return;  // A device that has failed does no more work.
        }
    }

    Backend& backend() const override { return *backend_; }
    const Tensors& outputs() const override { return outputs_; }

    /// Makes later runs one launch, or fails quietly. The runtime's own CUDA graphs fail when another thread
    /// allocates meanwhile, as decoders do.
    void record() {
        // It allocates during its first runs, and what is recorded must not. Another thread can spoil an
        // attempt.
        constexpr int attempts = 2;
        session_.run();
        session_.run();
        for (int attempt = 0; attempt < attempts; ++attempt) {
            backend_->finish();
            replay_ = backend_->record([this] { session_.run(); });
            if (replay_) return;
            try {
                session_.run();
            } catch (const Error&) {
                // A failed recording leaves an error behind, which the next run reports and clears.
                session_.run();
            }
        }
    }

    void enqueue(std::span<const Request> batch) override {
        backend_->for_each_pixel(size_, FillPlanes{batch[0].letterbox(), inputs_[0].floats(), size_});
        replay_ ? replay_() : session_.run();
        batch[0].read(*backend_, outputs_);
    }

private:
    std::unique_ptr<Backend> backend_;
    Size size_;
    Tensors inputs_, outputs_;
    RuntimeSession session_;
    Queue::Work replay_;
};

}  // namespace

ContextMaker runtime_contexts(const Model& model, Size size, int threads) {
    return [&model, size, threads](std::unique_ptr<Backend> backend) {
        if (!backend->cuda_handles())
            return std::make_unique<RuntimeContext>(model, size, std::move(backend), threads);
        std::shared_lock setting_up(recording_mutex);
        auto context = std::make_unique<RuntimeContext>(model, size, std::move(backend), threads);
        setting_up.unlock();
        const std::lock_guard recording(recording_mutex);
        context->record();
        return context;
    };
}

}  // namespace framelane::inference
