#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "pipeline/run/fetch/fetch.hpp"

namespace framelane::gui {

/// Downloads on a thread of its own, so that the video plays on. Destroying it cancels it.
class FetchJob {
public:
    /// `backend` outlives it. A failure goes to `log`.
    FetchJob(std::vector<std::string> names, const Backend& backend, Log log);

    bool has_ended() const { return has_ended_; }
    std::string progress() const;
    void cancel() { thread_.request_stop(); }

private:
    mutable std::mutex mutex_;
    std::string progress_ = "Connecting";
    std::atomic<bool> has_ended_ = false;
    std::jthread thread_;
};

}  // namespace framelane::gui
