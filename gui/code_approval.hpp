#pragma once

#include <functional>
#include <set>

#include "pipeline/chain/chain.hpp"

namespace framelane::gui {

/// Holds back a chain from a file until the user has seen the code that it names.
class CodeApproval {
public:
    struct Listing {
        std::string file, text;
    };

    explicit CodeApproval(bool allows_all) : allows_all_(allows_all) {}

    /// Whatever the user has put into a chain, or has approved, is not asked about again.
    void trust(const Chain& chain);
    /// Calls `take` now, or once the code is approved. Throws `Error` if a file cannot be read.
    void submit(Chain chain, std::function<void(Chain)> take);

    /// What the user is being asked about, if anything.
    const std::vector<Listing>& question() const { return question_; }
    void answer(bool approves);

private:
    bool allows_all_;
    std::set<std::string> trusted_;
    std::vector<std::string> last_trusted_;  // `trust` is called for every frame that is drawn.
    std::vector<Listing> question_;
    std::function<void()> on_approval_;
};

}  // namespace framelane::gui
