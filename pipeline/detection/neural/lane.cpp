#include "pipeline/detection/neural/lane.hpp"

#include "kernels/error.hpp"

namespace framelane::neural {

Lane::Lane(const Model& model, Size size, std::unique_ptr<Backend> backend, int threads)
    : backend_(std::move(backend)),
      coding_(model.family().traits.coding),
      size_(size),
      inputs_(model.make_inputs(*backend_, size)),
      session_(model.open(inputs_, backend_->cuda_handles(), threads)) {
    outputs_ = session_.try_out();
    for (Tensor& output : outputs_) output.memory = backend_->pool(Memory::device).take(output.bytes());
    session_.bind_outputs(outputs_);
    predictions_ = model.family().predictions(outputs_);
}

Lane::~Lane() {
    try {
        backend_->finish();
    } catch (const Error&) {
        return;  // A device that has failed does no more work.
    }
}

/// The runtime's own CUDA graphs fail when another thread allocates meanwhile, as decoders do.
void Lane::record() {
    // It allocates during its first runs, and what is recorded must not. Another thread can spoil an attempt.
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
            session_
                .run();  // A failed recording leaves an error behind, which the next run reports and clears.
        }
    }
}

void Lane::enqueue(const Request& request) {
    backend_->for_each_pixel(
        size_, Letterbox(request.picture, coding_, inputs_[0].floats(), size_, request.content));
    if (replay_)
        replay_();
    else
        session_.run();
    backend_->list_candidates(predictions_, request.threshold, request.candidates.data(),
                              request.count.data());
}

}  // namespace framelane::neural
