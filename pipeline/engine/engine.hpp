#pragma once

#include <deque>
#include <optional>

#include "pipeline/engine/frame_in_flight.hpp"

namespace framelane {

enum class Wait : uint8_t {
    no,          ///< Returns only a frame that is finished already.
    for_device,  ///< Waits for work under way, but not for input that a look-ahead still needs.
    to_the_end,  ///< No more input will come, so stages go ahead with what they can see.
};

/// Runs a chain on frames, several at a time, and returns them in order. One thread uses it.
///
/// A frame runs through the stages without waiting until it meets one that needs results. It rests there
/// until its own work on the host, and that of the frames that the stage looks ahead to, is done.
class Engine {
public:
    /// Throws `Error` if a stage cannot be set up. `on_refusal` gets the reason when a new chain is given up.
    Engine(Backend& backend, Chain chain, Details details = Details::drop,
           Log::Handler on_refusal = Log{}.warn);

    /// The chain that the last frame went through. A new chain that is still on trial does not count.
    const Chain& chain() const { return trial_ ? trial_->chain : chain_; }
    bool is_on_trial() const { return trial_.has_value(); }
    /// The stages that the next frame will meet.
    std::span<const StageInstance> instances() const { return instances_; }

    /// How many earlier frames the chain has to see for a picture to be as in a whole run.
    int pictures_behind() const;

    /// A frame skips the stages that were precomputed for it. The chain can then no longer be reconfigured.
    void push(SourcePointer source);
    /// Whether enough frames are under way to keep the device busy.
    bool is_full() const;
    bool is_empty() const { return in_flight_.empty(); }

    /// Starts whatever work can start, and returns the oldest frame if all its work is done. If a stage
    /// fails and no new chain is on trial, it throws. The frames stay, and the next call tries them again.
    std::optional<Frame> pop(Wait wait);

    /// Changes the chain, whole or not at all. Every frame that is still inside starts again under the new
    /// chain. So do `again`, the last frames popped, oldest first: stages then remember only what they did
    /// before those. Where details are kept, frames start at the first stage that differs.
    ///
    /// It returns false, and does not take `again`, if a stage cannot be set up. Otherwise the new chain is
    /// on trial until a frame has passed it. If a stage fails first, the former chain goes on with all that
    /// it remembered.
    ///
    /// Stages that are among `prepared` are not set up again.
    bool reconfigure(Chain chain, std::span<const Frame* const> again = {},
                     std::span<const StageInstance> prepared = {});

    /// Has stages remember this, as from before the oldest frame inside. Frames that have passed those stages
    /// meet them again.
    void restore_states(const StageStates& states);
    /// Null while it is empty.
    const SourceFrame* oldest() const {
        return in_flight_.empty() ? nullptr : &in_flight_.front().frame().source();
    }

    /// Drops all frames and all memory, as after a seek.
    void reset();

private:
    /// What a new chain on trial has replaced. The states are those from before the oldest frame inside.
    struct Checkpoint {
        Chain chain;
        std::vector<StageInstance> instances;
        StageStates states;
    };

    std::vector<StageInstance> instances_for(const Chain& chain,
                                             std::span<const StageInstance> prepared = {}) const;
    void rewind(size_t stages_kept);
    void roll_back();

    std::optional<Frame> advance(Wait wait);
    template <class Phase>
    void with_state(const std::string& key, StageContext& context, Phase phase);
    bool take_turn(size_t flight, Wait wait);
    Needs next_needs_of(const FrameInFlight& flight) const;
    bool may_run(size_t flight, Wait wait) const;
    void run_next_stage(size_t flight);

    Backend& backend_;
    Details details_;
    Log::Handler on_refusal_;
    Chain chain_;
    std::vector<StageInstance> instances_;
    std::deque<FrameInFlight> in_flight_;
    StageStates states_;
    std::optional<Checkpoint> trial_;
    bool has_failed_ = false;  // A stage has thrown, and left its frame half done.
    int64_t pushed_ = 0;
};

}  // namespace framelane
