#include "pipeline/engine/frame_in_flight.hpp"

#include <utility>

namespace framelane {

double FrameInFlight::milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void FrameInFlight::measure(const StageInstance& instance, StageContext& context) {
    take_turn(instance, context, false);
    is_measured_ = true;
}

void FrameInFlight::run(const StageInstance& instance, StageContext& context) {
    take_turn(instance, context, true);
    if (context.details == Details::keep) frame_.stage_outputs.push_back(frame_.output_of(instance.id()));
    is_measured_ = false;
    ++started_;
}

void FrameInFlight::take_turn(const StageInstance& instance, StageContext& context, bool ends_stage) {
    Pending phase{&instance, ends_stage};
    if (is_timed_)
        phase.start = !pending_.empty() && pending_.back().end ? pending_.back().end : context.backend.mark();
    const Clock::time_point began = Clock::now();
    if (ends_stage)
        instance.run(context);
    else
        instance.measure(context);

    if (context.used_device) {
        if (is_timed_) phase.end = context.backend.mark();
        awaits_device_ = true;
        device_done_ = phase.end;
    } else {
        phase.milliseconds = milliseconds_since(began);
    }
    phase.host_work = std::move(context.host_work);
    phase.side_work = std::move(context.side_work);
    pending_.push_back(std::move(phase));
}

bool FrameInFlight::try_to_finish(Backend& backend, Details details) {
    if (pending_.empty()) return false;
    if (awaits_device_) {
        if (!device_done_) device_done_ = backend.mark();
        if (!device_done_->reached()) return false;
        awaits_device_ = false;
    }
    for (const Pending& phase : pending_)
        if (phase.side_work && !phase.side_work->is_done()) return false;
    for (const Pending& phase : std::exchange(pending_, {})) finish(phase, details);
    return true;
}

void FrameInFlight::wait_for_device() const {
    if (awaits_device_) device_done_->wait();
    for (const Pending& phase : pending_)
        if (phase.side_work) phase.side_work->wait();
}

void FrameInFlight::finish(const Pending& phase, Details details) {
    const Clock::time_point began = Clock::now();
    phase.instance->run_on_host(phase.host_work, frame_, details);
    stage_milliseconds_ += milliseconds_since(began);
    stage_milliseconds_ += phase.end ? phase.end->milliseconds_since(*phase.start) : phase.milliseconds;
    if (phase.side_work && is_timed_) stage_milliseconds_ += phase.side_work->milliseconds();
    if (!phase.ends_stage) return;

    if (details == Details::keep) frame_.stage_outputs[finished_].annotations = frame_;
    if (is_timed_) frame_.times.push_back({phase.instance->id(), stage_milliseconds_});
    stage_milliseconds_ = 0;
    ++finished_;
}

}  // namespace framelane
