// What a reviewer does to people, as changes of the edits. `review` is that of the edits as they were, and
// has the person. Each throws `Error`, and then has changed nothing.
#pragma once

#include "pipeline/review/review.hpp"

namespace framelane::review {

/// The frames around that one in which their track surely stays on one person. A keep lasts at least so long.
Span unbroken_around(const Review& review, const Person& person, int64_t frame);

/// `frame` is where the reviewer saw them.
void keep_visible(Edits& edits, const Review& review, const Person& person, int64_t frame);
void dismiss(Edits& edits, const Review& review, const Person& person, int64_t frame);
void dismiss(Edits& edits, const DetectionAt& stray);
/// Takes back their keeps and dismissals.
void hide_again(Edits& edits, const Review& review, std::span<const Person* const> people);
void hide_again(Edits& edits, const Review& review, const DetectionAt& stray);
/// From `frame` on, the track is somebody else's. If they were kept, only one part stays so.
void split_track(Edits& edits, const Review& review, const Person& person, int64_t frame);
void join_tracks(Edits& edits, const Review& review, const Person& one, const Person& other);

}  // namespace framelane::review
