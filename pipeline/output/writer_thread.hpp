#pragma once

#include <thread>

#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/base/first_failure.hpp"
#include "pipeline/output/output_settings.hpp"

namespace framelane {

/// Hands finished frames to every sink of a run, on a thread of its own.
class WriterThread {
public:
    /// The outputs are claimed in `files`, and made at the first frame. All arguments outlive it. After
    /// `hurry`, a pipe that is not being read fails with `Interrupted`.
    WriterThread(const OutputSettings& settings, const InputInfo& input, const Backend& backend,
                 OutputFiles& files, const Log& log, std::stop_token hurry, RunFacts run = {});
    ~WriterThread();

    /// Waits for room. Returns false if writing has failed.
    bool write(Frame frame) { return queue_.push(std::move(frame)); }
    /// The same for an event that has no frame. A frame has been written before.
    bool record(SceneEvent event) { return queue_.push(std::move(event)); }

    /// Writes what is left and completes the files. Throws the first failure, if there was one.
    void finish();
    /// After `finish`: the receivers that missed something, with the number of frames or events.
    std::map<std::string, int64_t> undelivered() const;

private:
    void run();
    void write_frames();
    void write_frame(Frame& frame);
    void pass_on(const SceneEvent& event) const;

    OutputFiles& files_;
    std::stop_token hurry_;
    RunFacts run_;
    Commons commons_;
    std::vector<std::unique_ptr<Sink>> sinks_;
    std::vector<std::string> names_;  // Of the sinks.
    BoundedQueue<std::variant<Frame, SceneEvent>> queue_{3};
    FirstFailure failure_;
    std::jthread thread_;
};

}  // namespace framelane
