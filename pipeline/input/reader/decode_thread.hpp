#pragma once

#include <atomic>
#include <thread>

#include "pipeline/base/bounded_queue.hpp"
#include "pipeline/input/reader/video_reader.hpp"

namespace framelane {

/// Reads an input on a thread of its own, a few frames ahead. A live input drops frames instead of waiting.
class DecodeThread {
public:
    /// Opens the input before it returns, and throws `Error` if that fails. Frames are on `backend`'s device.
    DecodeThread(const InputSettings& input, const Backend& backend, Log log, std::stop_token stop = {});
    ~DecodeThread();

    const InputInfo& info() const { return reader_.info(); }

    /// Null if no frame comes within `timeout`, or if the input has ended.
    /// `warm_up` is called while a live frame is being decoded for a GPU.
    SourcePointer take(std::chrono::milliseconds timeout, const std::function<void()>& warm_up = [] {});
    bool has_frame() const { return !queue_.empty(); }
    /// Whether every frame has been taken.
    bool ended() const { return queue_.exhausted(); }
    /// Once it has ended: throws what ended it, if that was a failure.
    void rethrow_failure() const;

    /// As `VideoReader::seek`, also after the end. Frames that were read ahead are dropped.
    void seek(SeekTarget target);

    bool met_damage() const { return reader_.met_damage(); }
    int64_t decoded() const { return decoded_; }
    int decoders() const { return decoders_; }
    int64_t dropped() const { return dropped_; }

private:
    InputSettings announcing(InputSettings input);
    void stay_awake(const std::function<void()>& warm_up) const;
    void start();
    void run(const std::stop_token& pause);

    std::stop_source stop_;
    std::stop_callback<std::function<void()>> pass_on_stop_;
    std::unique_ptr<Backend> backend_;
    bool wakes_early_;
    VideoReader reader_;
    bool works_off_bursts_, works_off_hiccups_;
    std::atomic<bool> is_working_off_ = false;
    BoundedQueue<SourcePointer> queue_;
    std::atomic<int64_t> decoded_ = 0, dropped_ = 0;
    std::atomic<int> decoders_ = 1;
    std::exception_ptr failure_;
    std::jthread thread_;
};

}  // namespace framelane
