#pragma once

#include "pipeline/engine/stage_diagnostics.hpp"
#include "pipeline/review/replay.hpp"
#include "pipeline/review/state_preroll.hpp"

namespace framelane {

/// A chain, and the review that goes with it.
struct ChainSetup {
    Chain chain;
    /// May be null. Its analysis, if it has one, is that of this chain and input.
    std::shared_ptr<const review::Review> review;
    review::Detectors detectors = review::Detectors::skip;

    bool operator==(const ChainSetup&) const = default;
};

/// Takes frames through a chain that may change, and passes on what its stages have to say. Every kind of run
/// has one, and uses it on one thread.
///
/// Wherever a review's analysis has the boxes, it replays those. Elsewhere it runs the whole chain, as a
/// preview.
class ChainRunner {
public:
    using Frames = std::span<const Frame* const>;
    /// Gets a finished frame, and returns whether more are wanted.
    using Take = std::function<bool(Frame)>;

    struct Listeners {
        Log log;                               ///< For the stages' warnings and notes.
        Log::Handler on_misfit;                ///< As in `StageDiagnostics`.
        Log::Handler on_refusal = Log{}.warn;  ///< Gets the reason when a new chain is given up.
    };

    /// Throws `Error` if a stage cannot be set up.
    ChainRunner(Backend& backend, ChainSetup setup, Listeners listeners, Details details = Details::drop);

    const Engine& engine() const { return engine_; }
    /// Returns the chain that the last frame went through.
    const Chain& chain() const { return engine_.chain(); }

    void push(SourcePointer source);
    /// Returns the oldest frame if it is finished. Throws as `Engine::pop` does, or what `on_misfit` throws.
    std::optional<Frame> pop(Wait wait);
    /// While there are frames and room for them, starting more is better than waiting for one.
    Wait wait_mode(bool has_more_input) const {
        return engine_.is_full() || !has_more_input ? Wait::for_device : Wait::no;
    }
    /// Hands on the frames that are finished. Both return false if `take` has.
    bool drain(const std::function<bool()>& has_more_input, const Take& take);
    /// Hands on all frames, since no more will come for now.
    bool flush(const Take& take);
    /// Has the stages say their last word. `reached_end` says that the input has no further frame.
    void finish(bool reached_end) { diagnostics_.finish(engine_, reached_end); }
    /// Drops all frames and all state, as after a seek.
    void reset();

    /// Sets up the stages that `running` lacks, which can take seconds. Any thread may call it. Throws
    /// `Error`.
    static std::vector<StageInstance> prepare(const Chain& chain, const Chain& running,
                                              const Backend& backend);
    /// Does as `Engine::reconfigure`.
    bool reconfigure(ChainSetup setup, Frames again = {}, std::span<const StageInstance> prepared = {});

    bool is_replaying() const { return now_.is_replaying; }
    /// Whether there is an analysis that it does not use at present.
    bool is_previewing() const { return !is_replaying() && analysis() != nullptr; }
    /// Whether the analysis will have that frame so soon that a preview would only slow it down.
    bool should_wait_for(int64_t index, bool is_playing) const;
    /// Goes from preview to replay or back, as suits the next frame, or without one, the frames so far.
    /// Returns whether it did, and so has taken `again`.
    bool adapt(const SourceFrame* next, Frames again);

    /// Whether the totals over the whole input are still to be counted, after a change of chain.
    bool is_counting() const { return is_counting_; }
    /// Counts for a few milliseconds. Returns the totals once, if the analysis and the counting are complete.
    std::optional<std::vector<Report>> count_ahead();

private:
    struct Mode {
        ChainSetup setup;
        bool is_replaying = false;

        const review::Analysis* analysis() const {
            return setup.review ? setup.review->analysis.get() : nullptr;
        }
        Chain chain() const;
    };

    const review::Analysis* analysis() const { return now_.analysis(); }
    Mode mode_for(ChainSetup setup) const;
    bool switch_to(Mode mode, Frames again, std::span<const StageInstance> prepared = {});
    void begin_mode();
    void restore_states_at(int64_t index);

    std::optional<int64_t> newest_;  // The index of the last frame that was pushed since the last seek.
    Mode now_, before_trial_;
    Details details_;
    Engine engine_;
    StageDiagnostics diagnostics_;
    review::StatePreroll state_preroll_;
    bool has_restored_ = false, is_counting_ = false;
    bool is_stuck_ = false;  // The other way to run this chain was refused, so it is not tried again.
};

}  // namespace framelane
