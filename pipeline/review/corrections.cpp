#include "pipeline/review/corrections.hpp"

#include "kernels/error.hpp"

namespace framelane::review {
namespace {

Place clear_place(const Review& review, const Person& person, int64_t frame, Span within) {
    const auto place =
        review.identities.place_of(person, std::clamp(frame, within.first, within.last), within);
    if (!place) throw Error("this person cannot be told from others here; try a frame where they stand free");
    return *place;
}

bool means(const Review& review, const Place& place, const Person& person) {
    return review.identities.people_at(place) == std::vector{&person};
}

}  // namespace

void keep_visible(Edits& edits, const Review& review, const Person& person, int64_t frame) {
    edits.keeps.push_back(clear_place(review, person, frame, person.frames()));
}

void hide_again(Edits& edits, const Review& review, const Person& person) {
    std::erase_if(edits.keeps, [&](const Place& place) { return means(review, place, person); });
}

void split_track(Edits& edits, const Review& review, const Person& person, int64_t frame) {
    if (frame <= person.frames().first) throw Error("the track begins here, so there is nothing to split");
    const Place place = clear_place(review, person, frame, {frame, frame});
    // A join across the split would undo it.
    std::erase_if(edits.joins, [&](const std::array<Place, 2>& ends) {
        return (ends[0].frame < frame) != (ends[1].frame < frame) && means(review, ends[0], person);
    });
    edits.splits.push_back(place);
}

void join_tracks(Edits& edits, const Review& review, const Person& one, const Person& other) {
    if (&one == &other) throw Error("those two are one person already");
    const bool is_in_order = one.frames().first <= other.frames().first;
    const Person& earlier = is_in_order ? one : other;
    const Person& later = is_in_order ? other : one;
    // By their facing ends, so that a later split of either leaves the join where it was meant.
    Edits joined = edits;
    joined.joins.push_back({clear_place(review, earlier, later.frames().first, earlier.frames()),
                            clear_place(review, later, later.frames().first, later.frames())});
    if (Identities(*review.analysis, review.track_index, joined).people().size() ==
        review.identities.people().size())
        throw Error("those two are seen apart at the same time; split the track that changes hands first");
    edits = std::move(joined);
}

}  // namespace framelane::review
