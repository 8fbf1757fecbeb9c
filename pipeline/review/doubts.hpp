// The moments at which a redaction is most likely to have missed somebody.
#pragma once

#include "pipeline/review/review.hpp"

namespace framelane::review {

struct Doubt {
    enum class Kind : uint8_t { vanishes, appears, bridged, unmatched, cut, crossing, handover };

    Kind kind;
    /// Where a miss would show. For a track's end, that is the first frame that it no longer covers.
    int64_t frame = 0;
    std::optional<Box> box;  ///< Where to look.

    /// In a few words, for the user.
    std::string_view text() const;
};

/// Doubts that are so close in time that one frame shows them all.
struct Moment {
    int64_t frame = 0;
    std::vector<Doubt> doubts;
};

/// In order. A doubt goes once a drawn box, or somebody's cover, hides its place. `chain` is the one that the
/// review is for.
std::vector<Moment> doubtful_moments(const Review& review, const Chain& chain);

}  // namespace framelane::review
