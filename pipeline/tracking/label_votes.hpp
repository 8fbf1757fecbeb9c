#pragma once

#include <map>
#include <string>

namespace framelane::tracking {

/// A track's label, which is the one that its detections had most.
class LabelVotes {
public:
    /// Once the label has been reported it takes a clear lead to change it, or an even contest would flicker.
    void add(const std::string& label, bool has_been_reported) {
        constexpr int clear_lead = 5;
        const int votes = ++votes_[label];
        if (votes_.size() == 1 || votes > votes_[winner_] + (has_been_reported ? clear_lead : 0))
            winner_ = label;
    }

    const std::string& winner() const { return winner_; }
    bool contains(const std::string& label) const { return votes_.contains(label); }

private:
    std::map<std::string, int> votes_;
    std::string winner_;
};

}  // namespace framelane::tracking
