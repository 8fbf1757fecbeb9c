#include "pipeline/engine/link.hpp"

#include "kernels/error.hpp"
#include "kernels/trace.hpp"

namespace framelane {
namespace {

template <class Work>
auto in_stage(const std::string& id, Work work) {
    const TraceRange range(id.c_str());
    try {
        return work();
    } catch (const Interrupted&) {
        throw;
    } catch (const UsageError& error) {
        throw UsageError(id + ": " + error.what());
    } catch (const Error& error) {
        throw Error(id + ": " + error.what());
    }
}

}  // namespace

Link::Link(StageSettings settings, Backend& backend)
    : settings_(std::move(settings)),
      stage_(settings_.stand_in ? settings_.stand_in
                                : in_stage(id(), [&] { return settings_.type->make(settings_.values); })),
      needs_(stage_->needs()),
      memory_key_(std::string(settings_.type->name) + "@" + id()),
      measure_key_(memory_key_ + ".measure") {
    in_stage(id(), [&] { stage_->load(backend); });
}

void Link::measure(Turn& turn) const {
    MeasureStep step(turn);
    in_stage(id(), [&] { stage_->measure(step); });
}

void Link::run(Turn& turn) const {
    Step step(turn);
    if (hides()) turn.frames.front()->is_redacted = true;
    in_stage(id(), [&] { step.source().is_rehearsal ? stage_->rehearse(step) : stage_->run(step); });
}

void Link::run_on_host(std::span<const HostWork> work, Frame& frame, Details details) const {
    HostStep step(frame, id(), details);
    for (const HostWork& piece : work) in_stage(id(), [&] { piece(step); });
}

void Link::diagnose(const Extent& extent, const Log& log) const {
    stage_->diagnose(extent, log.with_prefix(id() + ": "));
}

std::string Link::misfit(const Extent& extent) const {
    const std::string reason = stage_->misfit(extent);
    return reason.empty() ? reason : id() + ": " + reason;
}

}  // namespace framelane
