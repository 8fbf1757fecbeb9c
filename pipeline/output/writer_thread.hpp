#pragma once

#include <thread>

#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/base/first_failure.hpp"
#include "pipeline/output/gate.hpp"
#include "pipeline/output/output_settings.hpp"

namespace framelane {

class Journal;

/// Hands finished frames to every sink of a run, on a thread of its own.
class WriterThread {
public:
    /// The outputs are claimed in `files`, and made at the first frame. The backend and the files outlive it.
    /// After `abort_token`, a pipe that is not being read fails with `Interrupted`.
    WriterThread(OutputSettings settings, const InputInfo& input, const Backend& backend, OutputFiles& files,
                 Log log, std::stop_token abort_token, RunInfo run = {},
                 std::vector<review::Mute> mutes = {});
    ~WriterThread();

    const OutputSettings& settings() const { return settings_; }

    /// Waits for room. Returns false if writing has failed.
    bool write(Frame frame) { return queue_.push(std::move(frame)); }
    /// The same for an event that has no frame.
    bool record(SceneEvent event) { return queue_.push(std::move(event)); }

    /// Writes what is left, ends the stays in zones, and completes the files. Throws the first failure, if
    /// there was one.
    void finish();
    /// After `finish`: the receivers that missed something, with the number of frames or events.
    std::map<std::string, int64_t> undelivered() const;

private:
    struct Output {
        const SinkSettings* settings;
        std::unique_ptr<Sink> sink;
        std::optional<std::chrono::steady_clock::time_point> disk_full_at;
    };

    void run();
    void write_frames();
    void write_first_frame(Frame& frame);
    void write_frame(Frame& frame);
    void take_event(const SceneEvent& event);
    void open_journal();
    void pass_on(const SceneEvent& event);
    void pass_on_with_evidence(SceneEvent event, Frame* frame);
    /// A full disk stops only that output, if the input is live.
    void call(Output& output, const std::function<void(Sink&)>& work);

    OutputSettings settings_;

    Log log_;
    OutputFiles& files_;
    std::stop_token abort_token_;
    RunInfo run_;
    Gate gate_;
    SharedState shared_state_;
    std::vector<Output> outputs_;
    std::unique_ptr<Journal> journal_;
    bool has_opened_journal_ = false, has_frame_ = false;
    std::vector<SceneEvent> closing_events_;
    std::optional<SceneEvent> early_online_;  // It waits for the first frame.
    BoundedQueue<std::variant<Frame, SceneEvent>> queue_{3};
    FirstFailure failure_;
    std::jthread thread_;
};

}  // namespace framelane
