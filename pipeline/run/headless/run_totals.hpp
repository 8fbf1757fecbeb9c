#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/output/totals.hpp"

namespace framelane {

/// What the stages of a run have counted, for its summary.
class RunTotals {
public:
    /// For each finished frame, with the chain that it went through.
    void add(const Frame& frame, const Chain& chain);
    /// Call it once, at the end. Returns the events for those who are still in a zone.
    std::vector<SceneEvent> close();
    std::vector<Report> reports() const;

private:
    std::vector<Report> reported_;  // By the stages themselves.
    Totals totals_;
    std::vector<SceneEvent> closing_events_;
};

}  // namespace framelane
