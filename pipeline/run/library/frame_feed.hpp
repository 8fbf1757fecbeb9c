#pragma once

#include <condition_variable>
#include <deque>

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
    std::optional<OwnedFrame> take(std::chrono::milliseconds timeout);
    bool has_ended() const;

    /// Ends the run, and frees its decoders. Throws what made the run fail, once.
    void close();

private:
    void offer(OwnedFrame frame);
    void end(const std::exception_ptr& failure);

    std::shared_ptr<ImageExchange> exchange_;
    std::stop_source stop_;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::shared_ptr<const Origin> origin_;
    std::deque<OwnedFrame> frames_;
    bool is_over_ = false;
    std::atomic<bool> is_closed_ = false;
    std::optional<Run> run_;
};

}  // namespace framelane::library
