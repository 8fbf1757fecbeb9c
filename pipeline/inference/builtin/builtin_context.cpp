#include "pipeline/inference/builtin/builtin_context.hpp"

#include <algorithm>
#include <mutex>

#include "kernels/capture_gate.hpp"
#include "kernels/embedded.hpp"
#include "kernels/net/loaded_program.hpp"

namespace framelane::inference {
namespace {

/// What all contexts of a plan share.
struct LoadedPlan {
    std::unique_ptr<net::LoadedProgram> program;
    size_t workspace_bytes, outputs_offset;
    Tensors outputs;

    /// A batch spreads the cost of the launches. A large frame needs none, since it fills a GPU alone.
    size_t frames_per_batch() const {
        constexpr size_t bytes_per_context = 96 << 20, most_frames = 16;
        return std::clamp<size_t>(bytes_per_context / workspace_bytes, 1, most_frames);
    }
};

class BuiltinContext final : public ExecutionContext {
public:
    BuiltinContext(std::shared_ptr<const LoadedPlan> plan, std::unique_ptr<Backend> backend)
        : plan_(std::move(plan)),
          backend_(std::move(backend)),
          workspaces_(backend_->array<std::byte>(capacity() * plan_->workspace_bytes)),
          overflows_(backend_->array<int>(capacity(), Memory::host)),
          outputs_(capacity(), plan_->outputs),
          replays_(capacity()) {
        for (size_t frame = 0; frame < outputs_.size(); ++frame) {
            std::byte* next = workspace(frame) + plan_->outputs_offset;
            for (Tensor& output : outputs_[frame]) {
                output.memory = Buffer(workspaces_.owner, next);
                next += output.bytes();
            }
        }
    }

    Backend& backend() const override { return *backend_; }
    const Tensors& outputs() const override { return plan_->outputs; }
    size_t capacity() const override { return plan_->frames_per_batch(); }
    bool has_overflowed(size_t request) const override { return overflows_[request] != 0; }

    void enqueue(std::span<const Request> batch) override {
        std::ranges::fill(overflows_, 0);
        for (size_t frame = 0; frame < batch.size(); ++frame)
            plan_->program->put_picture(*backend_, batch[frame].letterbox(), workspace(frame));
        run(static_cast<int>(batch.size()));
        for (size_t frame = 0; frame < batch.size(); ++frame) batch[frame].read(*backend_, outputs_[frame]);
    }

private:
    struct Replay {
        int runs = 0;
        bool is_tried = false;
        Queue::Work work;
    };

    std::byte* workspace(size_t frame) const { return &workspaces_[frame * plan_->workspace_bytes]; }

    /// A size of batch that comes again is recorded, unless that would mean waiting. A guest records nothing,
    /// since its host's own wait for the whole device would fail meanwhile.
    void run(int frames) {
        const auto launch = [&] {
            plan_->program->run(*backend_, {workspaces_.data(), frames, overflows_.data()});
        };
        Replay& replay = replays_[frames - 1];
        if (!is_embedded && !replay.is_tried && replay.runs++ > 0 && CaptureGate::is_open()) {
            if (const std::unique_lock recording(recording_mutex, std::try_to_lock); recording) {
                replay.is_tried = true;
                replay.work = backend_->record(launch);
            }
        }
        replay.work ? replay.work() : launch();
    }

    std::shared_ptr<const LoadedPlan> plan_;
    std::unique_ptr<Backend> backend_;
    Array<std::byte> workspaces_;
    Array<int> overflows_;
    std::vector<Tensors> outputs_;
    std::vector<Replay> replays_;
};

}  // namespace

ContextMaker builtin_contexts(const Plan& plan, const Backend& gpu) {
    const auto loaded = std::make_shared<const LoadedPlan>(
        LoadedPlan{net::load_program(*gpu.fork(), plan.program), plan.program.workspace_bytes,
                   plan.outputs_offset, plan.outputs});
    return [loaded](std::unique_ptr<Backend> backend) {
        return std::make_unique<BuiltinContext>(loaded, std::move(backend));
    };
}

}  // namespace framelane::inference
