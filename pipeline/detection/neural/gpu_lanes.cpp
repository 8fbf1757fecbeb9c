// A small network leaves most of a GPU idle, so several frames run side by side, each on a lane's stream.
#include <deque>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "pipeline/detection/neural/lanes.hpp"

namespace framelane::neural {
namespace {

constexpr size_t most_gpu_lanes = 8, most_set_up_at_once = 4;

class GpuInference final : public Inference {
public:
    GpuInference(const Request& request, Marker start, Marker end)
        : Inference(request), start_(std::move(start)), end_(std::move(end)) {}

    bool is_done() const override { return end_->reached(); }
    void wait() const override { end_->wait(); }
    double milliseconds() const override { return end_->milliseconds_since(*start_); }

private:
    Marker start_, end_;
};

class GpuLanes final : public Lanes {
public:
    GpuLanes(const Model& model, Size size, const Backend& backend) : model_(model), size_(size) {
        const auto free_bytes = backend.cuda_handles()->free_bytes;
        const size_t before = free_bytes();
        slots_.emplace_back(make_lane(backend));
        bytes_per_lane_ = before - std::min(free_bytes(), before);
        set_capacity(slots_.front().lane->capacity());
    }

private:
    struct Slot {
        explicit Slot(std::unique_ptr<Lane> own) : lane(std::move(own)) {}

        std::unique_ptr<Lane> lane;
        std::mutex enqueuing;
        // The lanes' mutex guards these two.
        int callers = 0;
        Marker last_run;
    };

    std::unique_ptr<Lane> make_lane(const Backend& backend) const {
        // Setting one lane up waits for the whole device, which would spoil another's recording.
        static std::shared_mutex device;
        std::shared_lock setting_up(device);
        auto lane = std::make_unique<Lane>(model_, size_, backend.fork(), 1);
        setting_up.unlock();
        const std::lock_guard recording(device);
        lane->record();
        return lane;
    }

    std::shared_ptr<const Inference> start(Backend& caller, Request request) override {
        const Marker ready = caller.mark();
        Slot& slot = claim_slot();
        const std::lock_guard enqueuing(slot.enqueuing);
        Backend& queue = slot.lane->backend();
        queue.wait_for(*ready);
        const Marker began = queue.mark();
        slot.lane->enqueue(request);
        const Marker ended = queue.mark();

        const std::lock_guard lock(mutex_);
        --slot.callers;
        slot.last_run = ended;
        return std::make_shared<GpuInference>(request, began, ended);
    }

    /// An idle one, or else each in turn.
    Slot& claim_slot() {
        const std::lock_guard lock(mutex_);
        auto slot = std::ranges::find_if(slots_, [](const Slot& each) {
            return each.callers == 0 && (!each.last_run || each.last_run->reached());
        });
        if (slot == slots_.end()) {
            add_lane_soon();
            slot = slots_.begin() + static_cast<ptrdiff_t>(turn_++ % slots_.size());
        }
        ++slot->callers;
        return *slot;
    }

    /// It takes as long as hundreds of frames, so no frame waits for it. One that fails is not tried again.
    void add_lane_soon() {
        const size_t begun = 1 + growth_.size(), unfinished = begun - slots_.size();
        if (begun == most_gpu_lanes || unfinished == most_set_up_at_once) return;
        growth_.push_back(std::async(std::launch::async, [=, this, &first = slots_.front().lane->backend()] {
            // Decoders and other models need room too.
            if (first.cuda_handles()->free_bytes() < (4 + unfinished) * bytes_per_lane_) return;
            std::unique_ptr<Lane> lane = make_lane(first);
            const std::lock_guard lock(mutex_);
            slots_.emplace_back(std::move(lane));
        }));
    }

    const Model& model_;
    Size size_;
    size_t bytes_per_lane_ = 0;
    std::mutex mutex_;
    std::deque<Slot> slots_;
    size_t turn_ = 0;
    std::vector<std::future<void>> growth_;  // It comes last, so that it is waited for first.
};

}  // namespace

std::unique_ptr<Lanes> open_gpu_lanes(const Model& model, Size size, const Backend& backend) {
    return std::make_unique<GpuLanes>(model, size, backend);
}

}  // namespace framelane::neural
