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
                 OutputFiles& files, const Log& log, std::stop_token hurry);
    ~WriterThread();

    /// Waits for room. Returns false if writing has failed.
    bool write(Frame frame) { return queue_.push(std::move(frame)); }

    /// Writes what is left and completes the files. Throws the first failure, if there was one.
    void finish();

private:
    void run();
    void write_frames();

    OutputFiles& files_;
    std::stop_token hurry_;
    std::vector<std::unique_ptr<Sink>> sinks_;
    BoundedQueue<Frame> queue_{3};
    FirstFailure failure_;
    std::jthread thread_;
};

}  // namespace framelane
