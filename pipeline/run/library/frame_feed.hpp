#pragma once

#include "pipeline/run/headless/run.hpp"
#include "pipeline/run/library/owned_frame.hpp"

namespace framelane::library {

/// A run whose frames a caller takes, all of them and in order.
class FrameFeed {
public:
    /// Returns when the input is open. Throws `Error`, or `Interrupted` after the context's `stop`.
    FrameFeed(const RunSettings& settings, std::unique_ptr<Backend> backend, RunContext context);
    ~FrameFeed() { stop_.request_stop(); }

    const InputInfo& info() const { return origin_->info; }

    /// Returns nothing if no frame comes within `timeout`, or if the run has ended.
    std::optional<OwnedFrame> take(std::chrono::milliseconds timeout) { return frames_.pop(timeout); }
    bool has_ended() const { return frames_.exhausted(); }

    /// Ends the run, and frees its decoders. Throws what made the run fail, once.
    void close();

private:
    std::shared_ptr<ImageExchange> exchange_;
    std::shared_ptr<const Origin> origin_;
    std::atomic_flag has_opened_;  // Or has failed to.
    BoundedQueue<OwnedFrame> frames_{3};
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> on_stop_{stop_.get_token(), [this] { frames_.close(); }};
    std::atomic<bool> is_closed_ = false;
    std::optional<Run> run_;
};

}  // namespace framelane::library
