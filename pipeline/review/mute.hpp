#pragma once

#include <vector>

#include "pipeline/chain/parameter.hpp"

namespace framelane::review {

/// A stretch of sound that is silenced.
struct Mute {
    Range seconds;  ///< As a player shows them.
    /// The same seconds are silenced as counted from the first frame too. Edits of version 1 do not say which
    /// they mean.
    bool also_from_first_frame = false;

    bool operator==(const Mute&) const = default;

    /// What it silences in the times of the frames, given their `SourceFrame::lead`.
    std::vector<Range> stretches(double lead) const {
        std::vector<Range> all{{seconds.low - lead, seconds.high - lead}};
        if (also_from_first_frame && lead != 0) all.push_back(seconds);
        return all;
    }
};

}  // namespace framelane::review
