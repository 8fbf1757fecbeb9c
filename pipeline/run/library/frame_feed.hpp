#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "pipeline/run/headless/headless_run.hpp"
#include "pipeline/run/library/owned_frame.hpp"

namespace framelane::library {

/// A headless run on a thread of its own, whose frames a caller takes in order.
class FrameFeed {
public:
    /// Returns when the input is open. Throws `Error`, or `Interrupted` after `stop`.
    FrameFeed(RunSettings settings, std::unique_ptr<Backend> backend, Log log, const std::stop_token& stop);
    ~FrameFeed();

    const InputInfo& info() const { return origin_->info; }

    /// Nothing if no frame comes within `timeout`, or if the run has ended.
    std::optional<OwnedFrame> take(std::chrono::milliseconds timeout);
    bool has_ended() const;

    /// Ends the run, and frees its decoders. Throws what made the run fail, once.
    void close();

private:
    void run(RunSettings settings, std::unique_ptr<Backend> backend, const Log& log);
    void offer(OwnedFrame frame);
    template <class Change>
    void announce(Change change);

    std::shared_ptr<ImageExchange> exchange_;
    std::stop_source stop_;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::shared_ptr<const Origin> origin_;
    std::deque<OwnedFrame> frames_;
    bool is_over_ = false;
    std::exception_ptr failure_;
    std::jthread thread_;
};

}  // namespace framelane::library
