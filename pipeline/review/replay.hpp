// Chains that take their boxes from a review. Their stages keep their ids and settings, but some of them get
// a substitute.
#pragma once

#include "pipeline/review/review.hpp"

namespace framelane::review {

/// The last `redact` also hides what the edits draw.
Chain with_drawn_boxes(Chain chain, const std::shared_ptr<const Review>& review);

enum class Detectors : uint8_t {
    skip,
    run,  ///< Only so that a viewer can look inside them. What leaves `track` is the same.
};

/// The same, and the analysed stages give what the review holds. It fails on a frame that is not covered.
Chain replaying(Chain chain, const std::shared_ptr<const Review>& review,
                Detectors detectors = Detectors::skip);

}  // namespace framelane::review
