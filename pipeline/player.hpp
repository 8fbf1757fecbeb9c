#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "pipeline/media/decode_thread.hpp"
#include "pipeline/tuned_engine.hpp"

namespace framelane {

/// A finished frame, with its picture in colour. All work on it is done.
struct ShownFrame {
    Frame frame;
    Picture rgba;
};

/// Plays an input through a chain at its true rate, on a thread of its own, and starts a file again at its
/// end. No call waits for decoding or processing.
class Player {
public:
    struct Status {
        std::shared_ptr<const ShownFrame> shown;  ///< Null until the first frame.
        bool paused = false;
        int64_t dropped = 0;
        std::string problem;  ///< Why the last edit was refused, or why nothing plays.
    };

    /// Throws `Error` if the input cannot be opened or the chain cannot be set up. `on_change` is called,
    /// from the player's thread, whenever the status has changed.
    Player(media::InputSettings input, const Chain& chain, const Backend& backend, Log log,
           std::function<void()> on_change);
    ~Player();

    const media::InputInfo& info() const { return info_; }
    Status status() const;

    /// Applies from the frame shown on, which is processed again.
    void set_chain(Chain chain);
    void set_paused(bool paused);

private:
    using Clock = std::chrono::steady_clock;

    void run();
    void take_turn();
    void edit(Chain chain);
    std::optional<Frame> next_frame();
    void start_again();
    bool wait_until_due(const Frame& frame);
    void show(Frame frame);
    void set_problem(const std::string& problem);

    media::InputSettings input_;
    Log log_;
    std::function<void()> on_change_;
    std::stop_source stop_;
    std::unique_ptr<Backend> backend_;
    TunedEngine engine_;
    std::unique_ptr<media::DecodeThread> decoder_;
    media::InputInfo info_;

    // The player's thread alone uses these.
    std::optional<Frame> ready_;     ///< Finished, but not yet due.
    bool redoing_ = false;           ///< The next frame takes the place of the one shown.
    bool stalled_ = false;           ///< Nothing will come until the chain is edited.
    bool shown_is_current_ = false;  ///< The frame shown is of this pass through the input.
    int64_t frames_this_pass_ = 0;
    Clock::time_point shown_at_;

    mutable std::mutex mutex_;
    std::condition_variable_any wake_;
    Status status_;
    std::optional<Chain> edited_;
    std::jthread thread_;
};

}  // namespace framelane
