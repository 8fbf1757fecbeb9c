#pragma once

#include <set>

#include "pipeline/review/stops.hpp"

namespace framelane::gui {

/// The stops of a review, which of them the user has seen, and the order in which N goes through them.
class StopList {
public:
    std::set<int64_t> seen;  ///< The frames of doubts, which stay the same when stops are formed anew.
    bool riskiest_first = false;

    void renew(std::vector<review::Stop> stops) { stops_ = std::move(stops); }
    /// In the order of time.
    const std::vector<review::Stop>& all() const { return stops_; }

    bool is_seen(const review::Stop& stop) const;
    int64_t unseen() const;
    void mark_seen(const review::Stop& stop);

    // These return null if there is none.

    const review::Stop* at(int64_t frame) const;
    /// The next that is unseen, around the end if need be, or else the next of all.
    const review::Stop* after(int64_t frame) const;
    const review::Stop* before(int64_t frame) const;

private:
    std::vector<const review::Stop*> in_order() const;

    std::vector<review::Stop> stops_;
};

}  // namespace framelane::gui
