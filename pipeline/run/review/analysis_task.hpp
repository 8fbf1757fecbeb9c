#pragma once

#include "pipeline/run/core/task.hpp"
#include "pipeline/run/review/analyse.hpp"

namespace framelane::review {

/// An analysis in the background. Destroying it leaves what is not complete in the cache.
class AnalysisTask {
public:
    /// `backend` outlives it.
    AnalysisTask(const InputSettings& input, const Chain& chain, const Backend& backend, const Log& log);

    std::shared_ptr<const Analysis> analysis() const { return analysis_; }
    bool has_ended(std::chrono::milliseconds patience) const { return task_.has_ended(patience); }
    /// Returns why the analysis was abandoned. That is empty while it runs, or if it did not fail.
    std::string failure() const { return task_.progress(); }

private:
    std::shared_ptr<Analysis> analysis_ = std::make_shared<Analysis>();
    Task<std::string> task_;
};

}  // namespace framelane::review
