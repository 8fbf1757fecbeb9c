#pragma once

#include "pipeline/chain/chain.hpp"
#include "pipeline/output/totals.hpp"

namespace framelane {

/// What the stages of a run have counted, for its summary.
class RunTotals {
public:
    /// For each finished frame, with the chain that it went through.
    void add(const Frame& frame, const Chain& chain);
    /// Those who are still in a zone count as if they left now.
    std::vector<Report> reports() const;

private:
    std::vector<Report> reported_;  // By the stages themselves.
    Totals totals_;
    std::vector<SceneEvent> closing_events_;
};

}  // namespace framelane
