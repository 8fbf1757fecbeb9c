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
    links_ = links_for(chain_);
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
    for (const Link& link : links_) room += link.needs().frames_ahead + link.needs().frames_aside;
    return in_flight_.size() >= room;
}

int Engine::pictures_behind() const {
    int count = 0;
    for (const Link& link : links_) count += link.needs().pictures_behind;
    return count;
}

std::optional<Frame> Engine::pop(Wait wait) {
    if (has_failed_) rewind(links_.size());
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
        if (FrameInFlight& oldest = in_flight_.front(); oldest.finished() == links_.size()) {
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
void Engine::with_memory(const std::string& key, Turn& turn, Phase phase) {
    // A stage may have been retuned to need no memory. It then forgets, but a rewind brings that back.
    if (turn.needs.order || memories_.contains(key)) {
        turn.memory = memories_[key];
        turn.frames.front()->memories_before[key] = turn.memory;
    }
    phase();
    if (turn.needs.order)
        memories_[key] = std::move(turn.next_memory);
    else
        memories_.erase(key);
}

/// Gives the frame's next stage its next phase. Returns false if that has to wait.
bool Engine::take_turn(size_t index, Wait wait) {
    FrameInFlight& flight = in_flight_[index];
    if (flight.started() == links_.size()) return false;
    const Link& link = links_[flight.started()];
    if (link.measures() && !flight.is_measured()) {
        const bool needs_results = link.needs().waits_for_results();
        if (needs_results && !flight.is_idle()) return false;
        const bool in_order = link.needs().measures_in_order;
        if (in_order && index > 0 && !in_flight_[index - 1].has_measured(flight.started())) return false;
        const std::array frames{&flight.frame()};
        Turn turn{backend_, frames, {.order = in_order, .results = needs_results}, details_};
        with_memory(link.measure_key(), turn, [&] { flight.measure(link, turn); });
        return true;
    }
    if (!may_run(index, wait)) return false;
    run_next_stage(index);
    return true;
}

Needs Engine::next_needs_of(const FrameInFlight& flight) const {
    Needs needs = links_[flight.started()].needs();
    const SourceFrame& source = flight.frame().source();
    if (needs.prompt &&
        (source.is_awaited ||
         (source.is_live && std::ranges::none_of(links_ | std::views::drop(flight.started()), &Link::hides))))
        needs.frames_ahead = 0;
    return needs;
}

bool Engine::may_run(size_t index, Wait wait) const {
    const size_t position = in_flight_[index].started();
    if (index > 0 && in_flight_[index - 1].started() <= position) return false;
    const Link& link = links_[position];
    if (!link.needs().waits_for_results() && !link.measures()) return true;
    const size_t last = index + next_needs_of(in_flight_[index]).frames_ahead;
    for (size_t i = index; i <= last; ++i) {
        if (i == in_flight_.size()) return wait == Wait::to_the_end;
        const FrameInFlight& flight = in_flight_[i];
        if (flight.started() < position || !flight.is_idle() || (link.measures() && !flight.is_measured()))
            return false;
    }
    return true;
}

void Engine::run_next_stage(size_t index) {
    FrameInFlight& flight = in_flight_[index];
    const Link& link = links_[flight.started()];
    const Needs needs = next_needs_of(flight);
    std::vector<Frame*> frames;
    for (size_t i = index; i <= index + needs.frames_ahead && i < in_flight_.size(); ++i)
        frames.push_back(&in_flight_[i].frame());
    Turn turn{backend_, frames, needs, details_};
    with_memory(link.memory_key(), turn, [&] { flight.run(link, turn); });
}

bool Engine::reconfigure(Chain chain, std::span<const Frame* const> again) {
    std::vector<Link> links;
    try {
        links = links_for(chain);
    } catch (const Error& error) {
        on_refusal_(error.what());
        return false;
    }
    if (trial_) roll_back();

    for (const Frame* frame : std::views::reverse(again))
        in_flight_.emplace_front(*frame, links_.size(), true);
    const auto first_change = std::ranges::mismatch(links, links_, {}, &Link::settings, &Link::settings).in1;
    rewind(first_change - links.begin());

    Memories before_oldest = in_flight_.empty() ? Memories{} : in_flight_.front().frame().memories_before;
    before_oldest.insert(memories_.begin(), memories_.end());
    trial_ = {std::exchange(chain_, std::move(chain)), std::exchange(links_, std::move(links)),
              std::move(before_oldest)};
    std::erase_if(memories_, [&](const auto& entry) {
        return std::ranges::count(links_, entry.first, &Link::memory_key) == 0 &&
               std::ranges::count(links_, entry.first, &Link::measure_key) == 0;
    });
    return true;
}

/// A stage whose settings stay is not set up again.
std::vector<Link> Engine::links_for(const Chain& chain) const {
    refuse_uncovering(chain);
    std::vector<Link> links;
    for (const StageSettings& settings : chain) {
        if (!settings.enabled) continue;
        const auto unchanged = std::ranges::find(links_, settings, &Link::settings);
        links.push_back(unchanged != links_.end() ? *unchanged : Link(settings, backend_));
    }
    return links;
}

/// Takes each frame back to the end of its first `stages_kept` stages, or of those that are done with it. The
/// later stages remember again what they did before those frames.
void Engine::rewind(size_t stages_kept) {
    backend_.finish();  // The work that is dropped holds memory that the device may still be writing.
    if (details_ == Details::drop) stages_kept = 0;
    Memories restored;
    for (FrameInFlight& flight : in_flight_) {
        // No frame may stay ahead of an older one.
        stages_kept = std::min(stages_kept, flight.finished());
        for (const Link& link : links_ | std::views::drop(stages_kept)) {
            restored.insert(flight.frame().memories_before.extract(link.memory_key()));
            restored.insert(flight.frame().memories_before.extract(link.measure_key()));
        }
        flight = FrameInFlight(flight.frame().after_stages(stages_kept), stages_kept, true);
    }
    restored.merge(memories_);
    memories_ = std::move(restored);
    has_failed_ = false;
}

void Engine::recall(const Memories& memories) {
    const auto is_concerned = [&](const Link& link) { return memories.contains(link.memory_key()); };
    rewind(std::ranges::find_if(links_, is_concerned) - links_.begin());
    for (const auto& [key, memory] : memories) memories_[key] = memory;
}

void Engine::roll_back() {
    rewind(0);
    chain_ = std::move(trial_->chain);
    links_ = std::move(trial_->links);
    memories_ = std::move(trial_->memories);
    trial_.reset();
}

void Engine::reset() {
    backend_.finish();  // The decoder reuses a frame's memory as soon as it is dropped.
    in_flight_.clear();
    memories_.clear();
    if (trial_) trial_->memories.clear();
}

}  // namespace framelane
