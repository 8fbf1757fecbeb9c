#pragma once

#include "pipeline/engine/engine.hpp"
#include "pipeline/review/replay.hpp"
#include "pipeline/review/state_preroll.hpp"

namespace framelane {

/// A chain, and the review that goes with it.
struct Plan {
    Chain chain;
    /// May be null. Its analysis, if it has one, is that of this chain and input.
    std::shared_ptr<const review::Review> review;
    review::Detectors detectors = review::Detectors::skip;

    bool operator==(const Plan&) const = default;
};

/// An engine that takes its boxes from the analysis wherever that has them. Elsewhere it runs the chain
/// itself, as a preview whose tracks start afresh after each seek.
class ViewerEngine {
public:
    using Frames = std::span<const Frame* const>;

    /// It starts with the empty chain, which a first chain that cannot run falls back on.
    ViewerEngine(Backend& backend, Log::Handler on_refusal);

    const Engine& engine() const { return engine_; }
    std::optional<Frame> pop(Wait wait);
    void reset();
    /// As `Engine::reconfigure`.
    bool reconfigure(Plan plan, Frames again);

    bool is_replaying() const { return now_.is_replaying; }
    /// Whether there is an analysis that it does not use at present.
    bool is_previewing() const { return !is_replaying() && now_.plan.review && now_.plan.review->analysis; }
    /// Whether the analysis will have that frame so soon that a preview would only slow it down.
    bool should_wait_for(int64_t index, bool is_playing) const;
    /// Goes from preview to replay or back, as suits the next frame, or without one, the frames so far.
    /// Returns whether it did, and so has taken `again`.
    bool adapt(const SourceFrame* next, Frames again);
    /// Call `adapt` first.
    void push(SourcePointer source);

    /// For when there is time to spare. Returns false if nothing is left to count.
    bool count_ahead() { return state_preroll_.count_ahead(); }
    std::optional<std::vector<Report>> totals() { return state_preroll_.totals(); }

private:
    struct Setup {
        Plan plan;
        bool is_replaying = false;
    };

    bool set_up(Setup setup, Frames again);
    void restore_states_at(int64_t index);

    Engine engine_;
    review::StatePreroll state_preroll_;
    Setup now_, before_trial_;
    std::optional<int64_t> newest_;  // Of the last frame that was pushed since the last seek.
    bool has_restored_ = false;
    bool is_stuck_ = false;  // The other way to run this plan was refused, so it is not tried again.
};

}  // namespace framelane
