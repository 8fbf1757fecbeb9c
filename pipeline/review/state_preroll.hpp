#pragma once

#include "pipeline/engine/stage_instance.hpp"
#include "pipeline/review/review.hpp"

namespace framelane::review {

/// A frame of the analysis without its picture, for `Stage::preroll`.
SourcePointer preroll_frame(const Analysis& analysis, int64_t index);

/// Works out what the stages after `track` remember at any frame, from the analysis alone. So a chain can
/// start anywhere with the totals and the held boxes that it would have had there.
class StatePreroll {
public:
    explicit StatePreroll(Backend& backend) : backend_(backend) {}

    /// Call it first, and after each change. What was counted is kept if it still holds. The review has an
    /// analysis, or is null.
    void set(const Chain& chain, std::shared_ptr<const Review> review);

    /// The review covers the frame. Stages that remember pictures are left out.
    StageStates states_before(int64_t index);

    /// Counts a few milliseconds' worth of frames ahead of need. Returns false if there are none left.
    bool count_ahead();
    /// What the counting stages report at the last frame, once the analysis is complete and all is counted.
    std::optional<std::vector<Report>> totals();

private:
    bool counts() const;
    StageStates counted_before(int64_t index);
    Frame preroll(std::span<const StageInstance> instances, int64_t index, StageStates& states,
                  bool with_reports) const;

    Backend& backend_;
    std::shared_ptr<const Review> review_;
    std::vector<StageInstance> instances_;
    /// Those that need no pixels. They may remember the whole input, so they go through all of it.
    std::vector<StageInstance> counters_;
    /// What those remember before the first frame, and then at even steps.
    std::vector<StageStates> checkpoints_;
};

}  // namespace framelane::review
