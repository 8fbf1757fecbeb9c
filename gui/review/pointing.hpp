// What the pointer is on, in a review.
#pragma once

#include "gui/session.hpp"

namespace framelane::gui {

/// People are remembered by a track and a frame, because each new review has new ones.
using PersonTag = std::pair<int64_t, int64_t>;

inline PersonTag tag_of(const review::Person& person) {
    return {person.main().track, person.main().frames.first};
}

struct Pointed {
    Box box;
    const review::Person* person = nullptr;    ///< Of the latest review.
    std::optional<review::DetectionAt> stray;  ///< If it is no person.
};

/// Any cover of the frame that is shown, and anything there that has been uncovered. `pointer` is in source
/// pixels.
std::optional<Pointed> pointed_at(const Session& session, Point pointer);

}  // namespace framelane::gui
