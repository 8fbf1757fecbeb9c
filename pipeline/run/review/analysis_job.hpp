#pragma once

#include <future>
#include <thread>

#include "pipeline/run/review/analyse.hpp"

namespace framelane::review {

/// An analysis in the background. Destroying it abandons what is not complete.
class AnalysisJob {
public:
    /// `backend` outlives it.
    AnalysisJob(InputSettings input, Chain chain, const Backend& backend, Log log);

    std::shared_ptr<const Analysis> analysis() const { return analysis_; }
    /// Why the analysis was abandoned. Empty while it runs, or if it did not fail.
    std::string failure() const;
    /// Returns whether it has ended, after at most that time.
    bool wait_for(std::chrono::milliseconds time) const;

private:
    std::shared_ptr<Analysis> analysis_ = std::make_shared<Analysis>();
    std::shared_future<std::string> failure_;
    std::jthread thread_;
};

}  // namespace framelane::review
