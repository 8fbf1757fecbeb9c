#pragma once

#include "pipeline/output/journal/entries.hpp"

namespace framelane {

/// When a live input was last seen, and who was inside its zones then. A run that is killed cannot tell of
/// its own end, so the next one does.
class Presence {
public:
    void add(const JournalEntry& entry);

    /// The stays that never ended, and `offline` unless that has been said.
    std::vector<SceneEvent> closing_events() const;
    bool is_offline() const { return is_offline_; }
    /// The event for a first frame, if the input was offline before.
    std::optional<SceneEvent> online_at(const SourceFrame& frame) const;

    nlohmann::json state() const;
    void restore(const nlohmann::json& state);

private:
    std::optional<SceneEvent> last_seen_;  // As the event `offline` would have it.
    bool is_offline_ = false;
    std::vector<SceneEvent> entered_;
};

}  // namespace framelane
