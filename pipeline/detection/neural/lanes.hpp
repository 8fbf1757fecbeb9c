// The lanes of one model at one size, on one device. All chains and threads of the process share them.
#pragma once

#include "pipeline/detection/neural/lane.hpp"

namespace framelane::neural {

/// A run that is under way or done.
class Inference : public SideWork {
public:
    explicit Inference(const Request& request) : candidates_(request.candidates), count_(request.count) {}

    /// Once it is done; in no order. Throws `Error` if the run failed.
    virtual std::span<const Candidate> candidates() const { return candidates_.first(count_[0]); }

private:
    Array<Candidate> candidates_;
    Array<int> count_;
};

class Lanes {
public:
    virtual ~Lanes() = default;

    /// The run starts after what `caller` has enqueued so far. The caller keeps the picture and the result
    /// until the run is done.
    std::shared_ptr<const Inference> submit(Backend& caller, const Picture& picture, Rect content,
                                            float threshold) {
        return start(caller, {picture, content, threshold, caller.array<Candidate>(capacity_, Memory::host),
                              caller.array<int>(1, Memory::host)});
    }

protected:
    virtual std::shared_ptr<const Inference> start(Backend& caller, Request request) = 0;
    void set_capacity(size_t candidates) { capacity_ = candidates; }

private:
    size_t capacity_ = 0;
};

/// How many frames one chain should have under way for its networks, besides the engine's usual ones.
constexpr int frames_for_lanes = 4;

// Both set the first lane up at once, and throw `Error` if that fails. `model` outlives the lanes.

std::unique_ptr<Lanes> open_gpu_lanes(const Model& model, Size size, const Backend& backend);
/// These also serve a caller on a GPU, by downloading its pictures.
std::unique_ptr<Lanes> open_cpu_lanes(const Model& model, Size size, int threads);

}  // namespace framelane::neural
