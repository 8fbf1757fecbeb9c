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

/// With its box, so that it means no other detection there.
Place place_of(const Box& box, int64_t frame) {
    const auto rounded = [](double length) { return std::round(10 * length) / 10; };
    return {frame,
            {rounded(box.centre().x), rounded(box.centre().y)},
            Box{rounded(box.x), rounded(box.y), std::max(rounded(box.width), 0.1),
                std::max(rounded(box.height), 0.1)}};
}

/// It lies on the same side of every break as that frame does. A place where they stand free is best, as it
/// also holds for another detector's boxes, but a second track on somebody's face never has one.
Place place_as_seen(const Review& review, const Person& person, int64_t frame, bool needs_box) {
    const Span whole = person.frames();
    frame = std::clamp(frame, whole.first, whole.last);
    const Span within = unbroken_around(review, person, frame);
    const Identities& identities = review.identities;
    if (const auto free = needs_box ? std::nullopt : identities.place_of(person, frame, within)) return *free;
    for (int64_t distance = 0; distance < within.length(); ++distance)
        for (const int64_t near : {frame - distance, frame + distance})
            if (const auto box = within.contains(near) ? identities.box_of(person, near) : std::nullopt;
                box && means(review, place_of(*box, near), person))
                return place_of(*box, near);
    throw Error("this person cannot be told from others here; try another frame");
}

/// Erases the keeps and dismissals whose detection passes the test.
template <class Test>
void erase_uncovering(Edits& edits, const Identities& identities, Test test) {
    const auto is_meant = [&](const Place& place) {
        const std::optional<DetectionAt> meant = identities.meant_by(place);
        return meant && test(*meant);
    };
    std::erase_if(edits.dismissals, is_meant);
    std::erase_if(edits.keeps,
                  [&](const Place& place) { return identities.people_at(place).empty() && is_meant(place); });
}

}  // namespace

Span unbroken_around(const Review& review, const Person& person, int64_t frame) {
    Span around = person.frames();
    for (const Break& found : review.track_index.breaks) {
        if (found.track != Break::every_track &&
            std::ranges::count(person.tracklets, found.track, &Tracklet::track) == 0)
            continue;
        for (const int64_t first_after : {found.frames.first, found.frames.last + 1}) {
            if (first_after <= frame)
                around.first = std::max(around.first, first_after);
            else
                around.last = std::min(around.last, first_after - 1);
        }
    }
    return around;
}

void keep_visible(Edits& edits, const Review& review, const Person& person, int64_t frame) {
    edits.keeps.push_back(place_as_seen(review, person, frame, false));
}

void dismiss(Edits& edits, const Review& review, const Person& person, int64_t frame) {
    edits.dismissals.push_back(place_as_seen(review, person, frame, true));
}

void dismiss(Edits& edits, const DetectionAt& stray) {
    edits.dismissals.push_back(place_of(stray.detection.box, stray.frame));
}

void hide_again(Edits& edits, const Review& review, std::span<const Person* const> people) {
    const std::set<const Person*> all(people.begin(), people.end());
    std::erase_if(edits.keeps, [&](const Place& place) {
        const std::vector<const Person*> there = review.identities.people_at(place);
        return there.size() == 1 && all.contains(there.front());
    });
    erase_uncovering(edits, review.identities, [&](const DetectionAt& meant) {
        return all.contains(review.identities.person_of(meant));
    });
}

void hide_again(Edits& edits, const Review& review, const DetectionAt& stray) {
    const auto is_the_stray = [&](const DetectionAt& one) {
        return one.frame == stray.frame && one.detection.box == stray.detection.box;
    };
    erase_uncovering(edits, review.identities, [&](const DetectionAt& meant) {
        return !meant.detection.track &&
               std::ranges::any_of(recurrences_of(meant, *review.analysis), is_the_stray);
    });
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
