#pragma once

#include <mutex>
#include <thread>

#include "pipeline/run/headless/headless_run.hpp"

namespace framelane {

/// A headless run in the background. Destroying it cancels it.
class ExportJob {
public:
    /// `log` gets how it ended. `on_change` is called from the job's thread.
    ExportJob(RunSettings settings, std::string output_name, const Backend& backend, Log log,
              std::function<void()> on_change);

    Progress progress() const;
    bool has_ended() const { return ended_; }
    /// What was written stays, readable and marked as incomplete.
    void cancel() { thread_.request_stop(); }

private:
    mutable std::mutex mutex_;
    Progress progress_;
    std::atomic<bool> ended_ = false;
    std::jthread thread_;
};

}  // namespace framelane
