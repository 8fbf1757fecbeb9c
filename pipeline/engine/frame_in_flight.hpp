#pragma once

#include <chrono>

#include "pipeline/engine/stage_instance.hpp"

namespace framelane {

/// One frame inside the engine: how far it has come, and the work that it still waits for.
class FrameInFlight {
public:
    /// `frame` has been through the first `stages` of the chain. Only a timed job fills in `Frame::times`.
    FrameInFlight(Frame frame, size_t stages, bool is_timed, bool is_measured = false)
        : frame_(std::move(frame)),
          started_(stages),
          finished_(stages),
          is_timed_(is_timed),
          is_measured_(is_measured) {}

    Frame& frame() { return frame_; }
    const Frame& frame() const { return frame_; }
    /// How many stages have run on it, though their work may still be under way.
    size_t started() const { return started_; }
    /// How many stages are done with it, on the device and on the host.
    size_t finished() const { return finished_; }
    /// Whether the next stage has had its `measure` phase.
    bool is_measured() const { return is_measured_; }
    bool has_measured(size_t stage) const { return started_ > stage || (started_ == stage && is_measured_); }
    bool is_idle() const { return pending_.empty(); }

    /// These two give the next stage its turn. `instance` stays in place until the frame is idle or dropped.
    void measure(const StageInstance& instance, StageContext& context);
    void run(const StageInstance& instance, StageContext& context);

    /// Does the host's work if the device has done its own. Returns whether there was any such work.
    bool try_to_finish(Backend& backend, Details details);
    /// For a job that `try_to_finish` has just left busy.
    void wait_for_device() const;

private:
    using Clock = std::chrono::steady_clock;

    /// A phase that has run, and whose work on the device and then the host is outstanding.
    struct Pending {
        const StageInstance* instance;
        bool ends_stage;
        std::vector<HostWork> host_work;
        std::shared_ptr<const SideWork> side_work;
        /// A timed phase has markers if it used the device, and the host's time if it did not.
        EventPtr start, end;
        double milliseconds = 0;
    };

    static double milliseconds_since(Clock::time_point start);
    void take_turn(const StageInstance& instance, StageContext& context, bool ends_stage);
    void finish(const Pending& phase, Details details);

    Frame frame_;
    size_t started_, finished_;
    bool is_timed_;
    bool is_measured_;
    std::vector<Pending> pending_;
    bool awaits_device_ = false;
    EventPtr device_done_;  // Follows all of this job's work on the device. It is made when first needed.
    double stage_milliseconds_ = 0;
};

}  // namespace framelane
