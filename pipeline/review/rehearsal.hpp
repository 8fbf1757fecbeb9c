#pragma once

#include "pipeline/engine/link.hpp"
#include "pipeline/review/review.hpp"

namespace framelane::review {

/// A frame of the analysis without its picture, for `Stage::rehearse`.
SourcePointer rehearsal_frame(const Analysis& analysis, int64_t index);

/// Works out what the stages after `track` remember at any frame, from the analysis alone. So a chain can
/// start anywhere with the totals and the held boxes that it would have had there.
class Rehearsal {
public:
    explicit Rehearsal(Backend& backend) : backend_(backend) {}

    /// Call it first, and after each change. What was counted is kept if it still holds. The review has an
    /// analysis, or is null.
    void set(const Chain& chain, std::shared_ptr<const Review> review);

    /// The review covers the frame. Stages that remember pictures are left out.
    Memories memories_before(int64_t index);

    /// Counts a few milliseconds' worth of frames ahead of need. Returns false if there are none left.
    bool count_on();
    /// What the counting stages report at the last frame, once the analysis is complete and all is counted.
    std::optional<std::vector<Report>> totals();

private:
    bool counts() const;
    Memories counted_before(int64_t index);
    Frame rehearse(std::span<const Link> links, int64_t index, Memories& memories, bool with_reports) const;

    Backend& backend_;
    std::shared_ptr<const Review> review_;
    std::vector<Link> links_;
    /// Those that need no pixels. They may remember the whole input, so they go through all of it.
    std::vector<Link> counters_;
    /// What those remember before the first frame, and then at even steps.
    std::vector<Memories> checkpoints_;
};

}  // namespace framelane::review
