// Stages are not fused, and only networks use CUDA graphs. Either would save about 10 µs a frame, while a
// file waits for its decoders and a live frame for its host.
#include "pipeline/engine/engine.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"

namespace framelane {
namespace {

/// One is worked on by the device, one by the host, and one is ready to follow.
constexpr size_t frames_in_flight = 3;
/// Timing a stage on a GPU costs about as much as launching it, and a sample gives the same median. The
/// interval is prime, so that it does not fall in step with key frames.
constexpr int timing_interval = 17;

}  // namespace

Engine::Engine(Backend& backend, Chain chain, Details details, Log::Handler on_refusal)
    : backend_(backend), details_(details), on_refusal_(std::move(on_refusal)), chain_(std::move(chain)) {
    instances_ = instances_for(chain_);
}

void Engine::push(SourcePointer source) {
    const bool is_timed =
        details_ == Details::keep || pushed_ < timing_interval || pushed_ % timing_interval == 0;
    ++pushed_;
    Frame frame(std::move(source));
    const auto precomputed = frame.source().precomputed;
    if (precomputed) {
        frame.go_on_from(precomputed->last);
        frame.reports = precomputed->reports;
        frame.times = precomputed->times;
    }
    in_flight_.emplace_back(std::move(frame), precomputed ? precomputed->stages : 0, is_timed,
                            precomputed && precomputed->is_next_measured);
}

bool Engine::is_full() const {
    size_t room = frames_in_flight;
    for (const StageInstance& instance : instances_)
        room += instance.needs().frames_ahead + instance.needs().frames_aside;
    return in_flight_.size() >= room;
}

int Engine::pictures_behind() const {
    int count = 0;
    for (const StageInstance& instance : instances_) count += instance.needs().pictures_behind;
    return count;
}

std::optional<Frame> Engine::pop(Wait wait) {
    if (has_failed_) rewind(instances_.size());
    try {
        std::optional<Frame> frame = advance(wait);
        if (frame) trial_.reset();
        return frame;
    } catch (const Error& error) {
        has_failed_ = true;
        if (!trial_) throw;
        roll_back();
        on_refusal_(error.what());
    } catch (...) {
        has_failed_ = true;
        throw;
    }
    return pop(wait);
}

std::optional<Frame> Engine::advance(Wait wait) {
    while (!in_flight_.empty()) {
        bool progressed = false;
        for (size_t i = 0; i < in_flight_.size(); ++i) {
            while (take_turn(i, wait)) progressed = true;
            progressed |= in_flight_[i].try_to_finish(backend_, details_);
        }
        if (FrameInFlight& oldest = in_flight_.front(); oldest.finished() == instances_.size()) {
            Frame frame = std::move(oldest.frame());
            in_flight_.pop_front();
            return frame;
        }
        if (progressed) continue;
        const auto busy = std::ranges::find(in_flight_, false, &FrameInFlight::is_idle);
        if (wait == Wait::no || busy == in_flight_.end()) break;
        busy->wait_for_device();
    }
    return std::nullopt;
}

template <class Phase>
void Engine::with_state(const std::string& key, StageContext& context, Phase phase) {
    // A stage may have been retuned to need no memory. It then forgets, but a rewind brings that back.
    if (context.needs.order || states_.contains(key)) {
        context.state = states_[key];
        context.frames.front()->states_before[key] = context.state;
    }
    phase();
    if (context.needs.order)
        states_[key] = std::move(context.next_state);
    else
        states_.erase(key);
}

/// Gives the frame's next stage its next phase. Returns false if that has to wait.
bool Engine::take_turn(size_t index, Wait wait) {
    FrameInFlight& flight = in_flight_[index];
    if (flight.started() == instances_.size()) return false;
    const StageInstance& instance = instances_[flight.started()];
    if (instance.measures() && !flight.is_measured()) {
        const bool needs_results = instance.needs().waits_for_results();
        if (needs_results && !flight.is_idle()) return false;
        const bool in_order = instance.needs().measures_in_order;
        if (in_order && index > 0 && !in_flight_[index - 1].has_measured(flight.started())) return false;
        const std::array frames{&flight.frame()};
        StageContext context{backend_, frames, {.order = in_order, .results = needs_results}, details_};
        with_state(instance.measure_key(), context, [&] { flight.measure(instance, context); });
        return true;
    }
    if (!may_run(index, wait)) return false;
    run_next_stage(index);
    return true;
}

Needs Engine::next_needs_of(const FrameInFlight& flight) const {
    Needs needs = instances_[flight.started()].needs();
    const SourceFrame& source = flight.frame().source();
    if (needs.low_latency &&
        (source.wants_low_latency ||
         (source.is_live &&
          std::ranges::none_of(instances_ | std::views::drop(flight.started()), &StageInstance::hides))))
        needs.frames_ahead = 0;
    return needs;
}

bool Engine::may_run(size_t index, Wait wait) const {
    const size_t position = in_flight_[index].started();
    if (index > 0 && in_flight_[index - 1].started() <= position) return false;
    const StageInstance& instance = instances_[position];
    if (!instance.needs().waits_for_results() && !instance.measures()) return true;
    const size_t last = index + next_needs_of(in_flight_[index]).frames_ahead;
    for (size_t i = index; i <= last; ++i) {
        if (i == in_flight_.size()) return wait == Wait::to_the_end;
        const FrameInFlight& flight = in_flight_[i];
        if (flight.started() < position || !flight.is_idle() ||
            (instance.measures() && !flight.is_measured()))
            return false;
    }
    return true;
}

void Engine::run_next_stage(size_t index) {
    FrameInFlight& flight = in_flight_[index];
    const StageInstance& instance = instances_[flight.started()];
    const Needs needs = next_needs_of(flight);
    std::vector<Frame*> frames;
    for (size_t i = index; i <= index + needs.frames_ahead && i < in_flight_.size(); ++i)
        frames.push_back(&in_flight_[i].frame());
    StageContext context{backend_, frames, needs, details_};
    with_state(instance.state_key(), context, [&] { flight.run(instance, context); });
}

bool Engine::reconfigure(Chain chain, std::span<const Frame* const> again,
                         std::span<const StageInstance> prepared) {
    std::vector<StageInstance> instances;
    try {
        instances = instances_for(chain, prepared);
    } catch (const Error& error) {
        on_refusal_(error.what());
        return false;
    }
    if (trial_) roll_back();

    for (const Frame* frame : std::views::reverse(again))
        in_flight_.emplace_front(*frame, instances_.size(), true);
    const auto first_change =
        std::ranges::mismatch(instances, instances_, {}, &StageInstance::settings, &StageInstance::settings)
            .in1;
    rewind(first_change - instances.begin());

    StageStates before_oldest = in_flight_.empty() ? StageStates{} : in_flight_.front().frame().states_before;
    before_oldest.insert(states_.begin(), states_.end());
    trial_ = {std::exchange(chain_, std::move(chain)), std::exchange(instances_, std::move(instances)),
              std::move(before_oldest)};
    std::erase_if(states_, [&](const auto& entry) {
        return std::ranges::count(instances_, entry.first, &StageInstance::state_key) == 0 &&
               std::ranges::count(instances_, entry.first, &StageInstance::measure_key) == 0;
    });
    return true;
}

/// A stage whose settings stay is not set up again.
std::vector<StageInstance> Engine::instances_for(const Chain& chain,
                                                 std::span<const StageInstance> prepared) const {
    refuse_uncovering(chain);
    std::vector<StageInstance> instances;
    for (const StageSettings& settings : chain) {
        if (!settings.enabled) continue;
        const auto unchanged = std::ranges::find(instances_, settings, &StageInstance::settings);
        const auto ready = std::ranges::find(prepared, settings, &StageInstance::settings);
        if (unchanged != instances_.end())
            instances.push_back(*unchanged);
        else
            instances.push_back(ready != prepared.end() ? *ready : StageInstance(settings, backend_));
    }
    return instances;
}

/// Takes each frame back to the end of its first `stages_kept` stages, or of those that are done with it. The
/// later stages remember again what they did before those frames.
void Engine::rewind(size_t stages_kept) {
    backend_.finish();  // The work that is dropped holds memory that the device may still be writing.
    if (details_ == Details::drop) stages_kept = 0;
    StageStates restored;
    for (FrameInFlight& flight : in_flight_) {
        // No frame may stay ahead of an older one.
        stages_kept = std::min(stages_kept, flight.finished());
        for (const StageInstance& instance : instances_ | std::views::drop(stages_kept)) {
            restored.insert(flight.frame().states_before.extract(instance.state_key()));
            restored.insert(flight.frame().states_before.extract(instance.measure_key()));
        }
        flight = FrameInFlight(flight.frame().after_stages(stages_kept), stages_kept, true);
    }
    restored.merge(states_);
    states_ = std::move(restored);
    has_failed_ = false;
}

void Engine::restore_states(const StageStates& states) {
    const auto is_concerned = [&](const StageInstance& instance) {
        return states.contains(instance.state_key());
    };
    rewind(std::ranges::find_if(instances_, is_concerned) - instances_.begin());
    for (const auto& [key, state] : states) states_[key] = state;
}

void Engine::roll_back() {
    rewind(0);
    chain_ = std::move(trial_->chain);
    instances_ = std::move(trial_->instances);
    states_ = std::move(trial_->states);
    trial_.reset();
}

void Engine::reset() {
    backend_.finish();  // The decoder reuses a frame's memory as soon as it is dropped.
    in_flight_.clear();
    states_.clear();
    if (trial_) trial_->states.clear();
}

}  // namespace framelane
