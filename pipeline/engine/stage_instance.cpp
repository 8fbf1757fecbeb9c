#include "pipeline/engine/stage_instance.hpp"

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

StageInstance::StageInstance(StageSettings settings, Backend& backend)
    : settings_(std::move(settings)),
      stage_(settings_.substitute ? settings_.substitute
                                  : in_stage(id(), [&] { return settings_.type->make(settings_.values); })),
      needs_(stage_->needs()),
      state_key_(std::string(settings_.type->name) + "@" + id()),
      measure_key_(state_key_ + ".measure") {
    in_stage(id(), [&] { stage_->load(backend); });
}

void StageInstance::measure(StageContext& context) const {
    MeasureStep step(context);
    in_stage(id(), [&] { stage_->measure(step); });
}

void StageInstance::run(StageContext& context) const {
    context.stage_id = id();
    Step step(context);
    if (hides()) context.frames.front()->is_redacted = true;
    in_stage(id(), [&] { step.source().is_preroll ? stage_->preroll(step) : stage_->run(step); });
}

void StageInstance::run_on_host(std::span<const HostWork> work, Frame& frame, Details details) const {
    HostStep step(frame, id(), details);
    for (const HostWork& piece : work) in_stage(id(), [&] { piece(step); });
}

void StageInstance::diagnose(const InputExtent& extent, const Log& log) const {
    stage_->diagnose(extent, log.with_prefix(id() + ": "));
}

std::string StageInstance::misfit(const InputExtent& extent) const {
    const std::string reason = stage_->misfit(extent);
    return reason.empty() ? reason : id() + ": " + reason;
}

}  // namespace framelane
