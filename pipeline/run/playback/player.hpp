#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "pipeline/output/sound/speaker.hpp"
#include "pipeline/run/core/chain_runner.hpp"
#include "pipeline/run/playback/inspection.hpp"
#include "pipeline/run/playback/recorder.hpp"
#include "pipeline/run/playback/seekable_reader.hpp"

namespace framelane {

/// Plays an input through a chain at its true rate, on a thread of its own. No call waits for opening,
/// decoding or processing; only the destructor does.
class Player {
public:
    struct Controls {
        bool paused = false, loop = true;
        double speed = 1;
        Inspection inspection;
        double volume = 1;

        bool operator==(const Controls&) const = default;
    };

    struct Status {
        std::optional<InputInfo> info;            ///< Known once the input is open.
        std::shared_ptr<const ShownFrame> shown;  ///< Null until the first frame.
        std::exception_ptr failure;               ///< Why the input gives no more frames.
        std::string problem;                      ///< Why the chain cannot run, or was refused.
        bool busy = true;                         ///< A command's frame is still to come.
        bool at_end = false, recording = false, streaming = false;
        bool is_replayed = false;  ///< The frame's boxes are those of the analysis.
        /// What counting stages come to over the whole input, once that is known.
        std::optional<std::vector<Report>> totals;
        std::shared_ptr<const Soundtrack> soundtrack;  ///< Null if there is none, or none so far.
        int64_t decoded = 0, dropped = 0, played = 0;
    };

    /// `backend` outlives it. `on_change` is called, from the player's thread, when the status has changed.
    /// Without `open_sound_device`, it reads no sound.
    Player(InputSettings input, ChainSetup setup, Controls controls, const Backend& backend, Log log,
           std::function<void()> on_change, OpenSoundDevice open_sound_device = nullptr);
    ~Player();

    Status status() const;
    void set_controls(const Controls& controls);
    /// Applies from the frame shown on, which is processed again.
    void set_chain(ChainSetup setup);
    /// This, and a step back, make stages start afresh whose memory does not follow from an analysis.
    void seek(SeekTarget target);
    void step(int frames);

    /// These write what is shown, and say in the log how it went. The output is claimed in `files`.
    void snapshot(OutputSettings output, OutputFiles files);
    void record(OutputSettings output, OutputFiles files);
    void stop_recording();

private:
    using Clock = std::chrono::steady_clock;

    enum class State : uint8_t {
        catching_up,  ///< A command waits for its frames, which are shown as soon as they are ready.
        playing,      ///< Each frame is shown at its time.
        paused,
        stalled,  ///< The input has ended or the chain has failed. Only a command can change that.
    };

    /// How the next frame out of the engine follows the one on screen.
    enum class Continuity : uint8_t {
        after_seek,   ///< Stages may first need the pictures before it.
        interrupted,  ///< It is the same frame under a new chain, or any other.
        continuous,
    };

    struct Commands {
        std::optional<ChainSetup> setup;
        std::optional<SeekTarget> seek;
        int steps = 0;
        std::vector<std::function<void()>> tasks;
        std::optional<Controls> controls;
        std::optional<Clock::time_point> since;  ///< When the oldest was given. Empty if there is none.
    };

    template <class Change>
    void command(Change change);
    template <class Change>
    void publish(Change change);

    void run(const Backend& backend);
    void resume();
    void take_turn();
    std::optional<Commands> await_commands();
    bool may_take(const Commands& commands) const;
    void apply_commands(Commands commands);
    std::vector<const Frame*> frames_to_redo() const;
    void reconfigure(ChainSetup setup);
    void adapt_to_analysis();

    void start_afresh();
    void restart_showing();
    void stall();
    bool make_frame_ready();
    bool go_back_for_preroll();
    void feed_engine();
    void reach_end();
    bool wait_until_due(const Frame& frame);
    void record_shown_frame();
    void show_due_frame();
    bool is_superseded() const;
    void show_ready_frame(Clock::time_point wanted_since);
    void let_hear(const SourceFrame& frame);
    void pass_on_mutes();
    InputInfo info_for_recording() const;
    void show(Frame frame, Clock::time_point wanted_since);
    void finish(std::unique_ptr<Recorder> recorder) const;

    Log log_;
    std::function<void()> on_change_;
    std::stop_source stop_;
    const std::unique_ptr<Speaker> speaker_;  ///< May be null.

    // The player's thread alone uses these.
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<ChainRunner> runner_;
    std::unique_ptr<SeekableReader> reader_;
    std::unique_ptr<Recorder> recorder_;

    InputSettings input_;
    std::vector<review::Mute> mutes_;
    Controls controls_;
    std::shared_ptr<const ShownFrame> shown_;
    SourcePointer next_;          ///< Decoded, but held back until the analysis has it.
    std::optional<Frame> ready_;  ///< Finished, but not yet due.
    State state_ = State::catching_up;
    Continuity continuity_ = Continuity::interrupted;
    int frames_due_ = 1;       ///< How many to show while catching up.
    int64_t preroll_end_ = 0;  ///< Frames before it only give stages their earlier pictures.
    bool is_stale_ = false;    ///< The earlier pictures that stages remember went through the former chain.
    bool is_applying_commands_ = false;  ///< They have been taken, and their frames may not be due yet.
    int64_t first_index_ = -1;
    Clock::time_point due_since_ = Clock::now(), shown_at_;

    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    Status status_;
    Commands commands_;
    std::jthread thread_;
};

}  // namespace framelane
