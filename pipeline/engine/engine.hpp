#pragma once

#include <deque>
#include <optional>

#include "pipeline/chain/chain.hpp"

namespace framelane {

enum class Wait : uint8_t {
    no,          ///< Returns only a frame that is finished already.
    for_device,  ///< Waits for work under way, but not for input that a look-ahead still needs.
    to_the_end,  ///< No more input will come, so stages go ahead with what they can see.
};

/// Whether frames carry every stage's output, and what else only a viewer shows.
enum class Details : uint8_t { drop, keep };

/// Runs a chain on frames, several at a time, and returns them in order. One thread uses it.
///
/// A frame runs through the stages without waiting until it meets one that reads results. It rests there
/// until its own host work, and that of the frames that the stage looks ahead to, is done.
class Engine {
public:
    /// Throws `Error` if a stage cannot be set up.
    Engine(Backend& backend, const Chain& chain, Details details = Details::drop);

    /// A frame with a head start skips the stages that it has been through.
    void push(SourcePointer source);
    /// Whether enough frames are under way to keep the device busy.
    bool is_full() const;
    bool is_empty() const { return jobs_.empty(); }

    /// Starts whatever work can start, and returns the oldest frame if all its work is done. If a stage
    /// throws, the frames stay, and `set_chain` can try them again.
    std::optional<Frame> pop(Wait wait);

    /// Every frame that is still inside starts again under the new chain. So do `again`, the last frames
    /// popped, oldest first: stages then remember only what they did before those. Where details are kept,
    /// frames start at the first stage that differs. If this throws, nothing has changed.
    void set_chain(const Chain& chain, std::span<const Frame* const> again = {});

    /// Asks each stage for `Stage::review`, and puts its id before what it says.
    void review(const Extent& extent, const Log& log) const;

    /// Drops all frames and all memory, as after a seek.
    void reset();

private:
    struct Link {
        StageSettings settings;
        std::shared_ptr<Stage> stage;
        std::string memory_key;
    };

    /// A stage that has run, but whose work on the device and then the host is outstanding.
    struct Pending {
        size_t link;
        Marker start, end;  ///< Unless the frame is timed, only the last stage has an end, and none a start.
        std::vector<Step::HostWork> host_work;
    };

    struct Job {
        Frame frame;
        size_t next_link = 0;
        std::vector<Pending> pending;
        bool is_timed = true;
    };

    Step make_step(Job& job, const std::string& stage_id) const;
    bool may_run(size_t job, Wait wait) const;
    void run_next_stage(size_t job);
    void finish_on_host(Job& job);

    Backend& backend_;
    Details details_;
    std::vector<Link> links_;
    std::deque<Job> jobs_;
    Memories memories_;
    int64_t pushed_ = 0;
};

}  // namespace framelane
