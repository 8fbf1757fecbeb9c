// The places at which a redaction is most likely to have missed somebody.
#pragma once

#include "pipeline/review/review.hpp"

namespace framelane::review {

struct Doubt {
    enum class Kind : uint8_t { vanishes, appears, bridged, unmatched, transition, crossing, handover, lost };

    Kind kind;
    /// Where a miss would show. For a track's end, that is the first frame that it no longer covers.
    int64_t frame = 0;
    std::optional<Box> box;  ///< Where to look.
    double risk = 0;         ///< From 0 to 1. It only serves to put doubts in order.

    /// In a few words, for the user.
    std::string_view text() const;
};

/// In the order of their frames. A doubt goes once a drawn box, or somebody's cover, hides its place. `chain`
/// is the one that the review is for.
std::vector<Doubt> find_doubts(const Review& review, const Chain& chain);

}  // namespace framelane::review
