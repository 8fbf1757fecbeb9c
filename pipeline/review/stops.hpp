#pragma once

#include "pipeline/review/doubts.hpp"

namespace framelane::review {

/// A short stretch that a reviewer watches once, with everything doubtful in it.
struct Stop {
    static constexpr double longest = 2;  ///< In seconds.

    std::vector<Doubt> doubts;  ///< At least one, in the order of their frames.

    Span frames() const { return {doubts.front().frame, doubts.back().frame}; }
    const Doubt& riskiest() const { return *std::ranges::max_element(doubts, {}, &Doubt::risk); }
};

/// In order, and as few as hold all doubts.
std::vector<Stop> find_stops(const Review& review, const Chain& chain);

}  // namespace framelane::review
