#include "pipeline/review/identities.hpp"

#include <fmt/format.h>

#include <ranges>
#include <utility>

namespace framelane::review {
namespace {

int64_t shared_frames(Span a, Span b) {
    return std::max<int64_t>(std::min(a.last, b.last) - std::max(a.first, b.first) + 1, 0);
}

int64_t shared_frames(std::span<const Span> a, std::span<const Span> b) {
    int64_t shared = 0;
    while (!a.empty() && !b.empty()) {
        shared += shared_frames(a.front(), b.front());
        auto& earlier = a.front().last < b.front().last ? a : b;
        earlier = earlier.subspan(1);
    }
    return shared;
}

/// Where it has a box.
std::vector<Span> presence_of(const Tracklet& tracklet, const TrackIndex& track_index) {
    std::vector<Span> spans;
    for (const Span& span : track_index.tracks.at(tracklet.track).present)
        if (shared_frames(span, tracklet.frames) > 0)
            spans.push_back(
                {std::max(span.first, tracklet.frames.first), std::min(span.last, tracklet.frames.last)});
    return spans;
}

/// In how many frames both have a box, and in how many of those the boxes touch.
std::pair<int64_t, int64_t> frames_together(const Tracklet& a, const Tracklet& b,
                                            const TrackIndex& track_index) {
    if (shared_frames(a.frames, b.frames) == 0) return {};
    const int64_t shared = shared_frames(presence_of(a, track_index), presence_of(b, track_index));
    const auto meetings = track_index.meetings.find(std::minmax(a.track, b.track));
    if (meetings == track_index.meetings.end()) return {shared, 0};
    const std::array both{
        Span{std::max(a.frames.first, b.frames.first), std::min(a.frames.last, b.frames.last)}};
    return {shared, shared_frames(meetings->second, both)};
}

template <class Test>
bool any_pair(const Person& one, const Person& other, Test test) {
    return std::ranges::any_of(one.tracklets, [&](const Tracklet& a) {
        return std::ranges::any_of(other.tracklets, [&](const Tracklet& b) { return test(a, b); });
    });
}

std::string place_text(const Place& place) {
    return fmt::format("frame {} at {}, {}", place.frame, place.at.x, place.at.y);
}

}  // namespace

Span Person::frames() const {
    Span all = tracklets.front().frames;
    for (const Tracklet& tracklet : tracklets) all.last = std::max(all.last, tracklet.frames.last);
    return all;
}

const Tracklet& Person::main() const {
    return *std::ranges::max_element(tracklets, {}, [](const Tracklet& tracklet) {
        return std::pair(!tracklet.is_face, tracklet.frames.length());
    });
}

Identities::Identities(const Analysis& analysis, const TrackIndex& track_index, const Edits& edits)
    : analysis_(&analysis), indexed_(track_index.frames), is_final_(track_index.is_final) {
    for (const auto& [id, track] : track_index.tracks) {
        people_.push_back({{{id, id, track.frames(), track.label, track.is_face}}});
        highest_id_ = id;
    }
    index();
    pair_faces_with_bodies(track_index);
    for (const Place& place : edits.splits) split(place, track_index);
    for (const auto& places : edits.joins) join(places, track_index);
    for (const Place& place : edits.keeps)
        if (const auto there = people_at(place); there.size() == 1)
            cut_at_breaks(there.front() - people_.data(), track_index);
    for (const Place& dismissal : edits.dismissals)
        if (const auto meant = meant_by(dismissal); meant && meant->detection.track)
            cut_at_breaks(person_of(*meant) - people_.data(), track_index);
    for (const Place& place : edits.keeps) {
        if (people_at(place).empty())
            dismiss(place, "keep");
        else if (const auto person = only_person_at(place, "keep"))
            people_[*person].is_kept = true;
    }
    for (const Place& dismissal : edits.dismissals) dismiss(dismissal, "dismiss");

    std::erase_if(people_, [](const Person& person) { return person.tracklets.empty(); });
    std::ranges::stable_sort(people_, {}, [](const Person& person) { return person.frames().first; });
    index();
}

void Identities::index() {
    entries_.clear();
    for (size_t person = 0; person < people_.size(); ++person) {
        const std::vector<Tracklet>& tracklets = people_[person].tracklets;
        for (size_t i = 0; i < tracklets.size(); ++i)
            entries_[tracklets[i].track].push_back({tracklets[i].frames.first, person, i});
    }
    for (auto& [track, entries] : entries_) std::ranges::sort(entries, {}, &Entry::first);
}

/// A track's boxes may reach a little beyond its tracklets, so the nearest one counts.
const Identities::Entry* Identities::entry_of(int64_t track, int64_t frame) const {
    const auto found = entries_.find(track);
    if (found == entries_.end()) return nullptr;
    const std::vector<Entry>& entries = found->second;
    const auto after = std::ranges::upper_bound(entries, frame, {}, &Entry::first);
    return after == entries.begin() ? &entries.front() : &after[-1];
}

const Person* Identities::person_of(int64_t track, int64_t frame) const {
    const Entry* entry = entry_of(track, frame);
    return entry == nullptr ? nullptr : &people_[entry->person];
}

/// Leaves `from` empty, so that nobody's place in `people_` changes.
void Identities::merge(size_t into, size_t from) {
    std::vector<Tracklet>& all = people_[into].tracklets;
    std::ranges::move(std::exchange(people_[from].tracklets, {}), std::back_inserter(all));
    std::ranges::stable_sort(all, {}, [](const Tracklet& tracklet) { return tracklet.frames.first; });
    point_entries_at(into);
}

void Identities::point_entries_at(size_t person) {
    const std::vector<Tracklet>& all = people_[person].tracklets;
    for (size_t i = 0; i < all.size(); ++i)
        for (Entry& entry : entries_.at(all[i].track))
            if (entry.first == all[i].frames.first) entry = {entry.first, person, i};
}

void Identities::pair_faces_with_bodies(const TrackIndex& track_index) {
    std::vector<std::pair<TrackIndex::TrackPair, int64_t>> pairs(track_index.heads.begin(),
                                                                 track_index.heads.end());
    std::ranges::stable_sort(pairs, std::greater{}, &decltype(pairs)::value_type::second);
    for (const auto& [pair, votes] : pairs) {
        constexpr double least_share = 0.8;
        const int64_t shared = shared_frames(track_index.tracks.at(pair.first).present,
                                             track_index.tracks.at(pair.second).present);
        if (votes < 2 || static_cast<double>(votes) < least_share * static_cast<double>(shared)) continue;

        // Nobody has two faces or two bodies at once, but for a moment as one track takes over from another.
        const auto are_rivals = [&](const Tracklet& a, const Tracklet& b) {
            const auto [together, touching] = frames_together(a, b, track_index);
            return a.is_face == b.is_face && (together > touching || together > 3);
        };
        const size_t face = entries_.at(pair.first).front().person;
        const size_t body = entries_.at(pair.second).front().person;
        if (face != body && !any_pair(people_[face], people_[body], are_rivals)) merge(body, face);
    }
}

bool Identities::is_still_to_come(const Place& place) const {
    return !is_final_ && (!indexed_ || place.frame > indexed_->last);
}

std::vector<const Person*> Identities::people_at(const Place& place) const {
    if (!indexed_ || !indexed_->contains(place.frame)) return {};
    if (place.box) {
        const std::optional<DetectionAt> meant = meant_by(place);
        const Person* person = meant ? person_of(*meant) : nullptr;
        return person != nullptr ? std::vector{person} : std::vector<const Person*>{};
    }
    std::vector<Detection> there = analysis_->frame(place.frame, Boxes::reported).detections;
    std::erase_if(there, [&](const Detection& detection) { return !detection.box.contains(place.at); });
    // A face that can be seen is in front of whatever body's box it lies in.
    const auto is_seen_face = [](const Detection& one) { return is_face(one) && !one.interpolated; };
    if (std::ranges::any_of(there, is_seen_face)) std::erase_if(there, std::not_fn(is_face));

    std::vector<const Person*> people;
    for (const Detection& detection : there)
        if (const Person* person = person_of(*detection.track, place.frame);
            std::ranges::count(people, person) == 0)
            people.push_back(person);
    return people;
}

std::optional<size_t> Identities::only_person_at(const Place& place, std::string_view edit) {
    const std::vector<const Person*> people = people_at(place);
    if (people.size() == 1) return people.front() - people_.data();
    warn_of_place(place, edit, people.empty());
    return std::nullopt;
}

void Identities::warn_of_place(const Place& place, std::string_view edit, bool is_empty) {
    if (!is_still_to_come(place))
        warnings_.push_back(fmt::format("the {} in {} is left out, because {} there", edit, place_text(place),
                                        is_empty ? "nobody is" : "several people are"));
}

/// A split that was left out would let a keep reach somebody else. So in doubt, all who could be meant are
/// split.
void Identities::split(const Place& place, const TrackIndex& track_index) {
    if (is_still_to_come(place)) return;
    const std::vector<const Person*> there = people_at(place);
    std::vector<size_t> meant;
    for (size_t i = 0; i < people_.size(); ++i) {
        const Person& person = people_[i];
        if (person.tracklets.empty() || !person.frames().contains(place.frame)) continue;
        if (there.empty() || std::ranges::count(there, &person) > 0) meant.push_back(i);
    }
    if (there.size() != 1)
        warnings_.push_back(
            fmt::format("the split in {} finds {}, so it ends the tracks of all who could be meant",
                        place_text(place), there.empty() ? "nobody" : "several people"));
    for (const size_t person : meant) cut(person, place.frame, track_index, true);
}

/// The colours of a small face change with each step of its box. While it is on its body, that is the better
/// witness.
bool Identities::is_small_head(const Person& person, const Tracklet& face, Span around) const {
    const auto is_on_body = [&](int64_t index) {
        const AnalysedFrame frame =
            analysis_->frame(std::clamp(index, face.frames.first, face.frames.last), Boxes::reported);
        const auto head = std::ranges::find(frame.detections, face.track, &Detection::track);
        if (head == frame.detections.end()) return true;
        return head->box.height < frame.size.height / 12.0 &&
               std::ranges::any_of(
                   frame.detections,
                   [&](const Detection& body) {
                       return !is_face(body) && person_of(*body.track, frame.index) == &person &&
                              is_at_head(head->box, body.box);
                   });
    };
    constexpr int64_t soon = 10;
    return face.is_face && is_on_body(around.first - soon) && is_on_body(around.last + soon);
}

/// The parts keep their ids, so that keeping somebody changes no count.
void Identities::cut_at_breaks(size_t person, const TrackIndex& track_index) {
    std::set<int64_t, std::greater<>> frames;
    for (const Break& found : track_index.breaks) {
        const auto is_concerned = [&](const Tracklet& tracklet) {
            return (found.track == Break::every_track || found.track == tracklet.track) &&
                   tracklet.frames.first <= found.frames.last && tracklet.frames.last >= found.frames.first &&
                   (found.track == Break::every_track ||
                    !is_small_head(people_[person], tracklet, found.frames));
        };
        if (std::ranges::any_of(people_[person].tracklets, is_concerned))
            frames.insert({found.frames.first, found.frames.last + 1});
    }
    // The latest comes first, because a cut leaves the earlier part in the person's place.
    for (const int64_t frame : frames) {
        const Span whole = people_[person].frames();
        if (frame <= whole.first || frame > whole.last) continue;
        cut(person, frame, track_index, false);
        const Tracklet last = std::ranges::max(people_[person].tracklets, {},
                                               [](const Tracklet& one) { return one.frames.last; });
        const Tracklet& next = people_.back().tracklets.front();
        handovers_.push_back({{last.track, last.frames.last}, {next.track, next.frames.first}});
    }
}

void Identities::cut(size_t person, int64_t frame, const TrackIndex& track_index, bool gives_new_ids) {
    Person before, after;
    for (const Tracklet& tracklet : people_[person].tracklets) {
        if (tracklet.frames.last < frame || tracklet.frames.first >= frame) {
            (tracklet.frames.last < frame ? before : after).tracklets.push_back(tracklet);
            continue;
        }
        Tracklet& head = before.tracklets.emplace_back(tracklet);
        head.frames.last = frame - 1;
        head.frames.last = presence_of(head, track_index).back().last;
        Tracklet& tail = after.tracklets.emplace_back(tracklet);
        tail.frames.first = frame;
        tail.frames.first = presence_of(tail, track_index).front().first;
        if (gives_new_ids) tail.id = ++highest_id_;
        std::vector<Entry>& entries = entries_.at(tail.track);
        entries.insert(std::ranges::upper_bound(entries, tail.frames.first, {}, &Entry::first),
                       {tail.frames.first});
    }
    std::ranges::stable_sort(after.tracklets, {}, [](const Tracklet& one) { return one.frames.first; });
    people_[person] = std::move(before);
    people_.push_back(std::move(after));
    point_entries_at(person);
    point_entries_at(people_.size() - 1);
}

void Identities::join(const std::array<Place, 2>& places, const TrackIndex& track_index) {
    const auto one = only_person_at(places[0], "join");
    const auto other = only_person_at(places[1], "join");
    if (!one || !other || one == other) return;
    const auto are_apart = [&](const Tracklet& a, const Tracklet& b) {
        const auto [together, touching] = frames_together(a, b, track_index);
        return 2 * touching < together;
    };
    if (any_pair(people_[*one], people_[*other], are_apart)) {
        warnings_.push_back(fmt::format("the join of {} and {} is left out, because those two are seen apart",
                                        place_text(places[0]), place_text(places[1])));
        return;
    }
    const auto [earlier, later] = std::minmax(*one, *other, [&](size_t a, size_t b) {
        return people_[a].frames().first < people_[b].frames().first;
    });
    carry_ids_over(people_[earlier], people_[later]);
    merge(earlier, later);
}

/// One id is never in a frame twice, so a tracklet takes over that of another only after its end.
void Identities::carry_ids_over(const Person& earlier, Person& later) {
    for (const Tracklet& last : std::views::reverse(earlier.tracklets)) {
        const auto is_successor = [&](const Tracklet& one) { return one.label == last.label; };
        const auto next = std::ranges::find_if(later.tracklets, is_successor);
        if (next == later.tracklets.end()) continue;
        const auto goes_on = [&](const Tracklet& one) {
            return one.label == last.label && one.frames.last > last.frames.last;
        };
        if (last.frames.last >= next->frames.first || std::ranges::any_of(earlier.tracklets, goes_on))
            continue;
        bridge(last, *next);
        const int64_t former = next->id;
        for (Tracklet& tracklet : later.tracklets)
            if (tracklet.id == former) tracklet.id = last.id;
    }
}

void Identities::bridge(const Tracklet& earlier, const Tracklet& later) {
    // Somebody who is gone for longer has probably left, and has not walked a straight line unseen.
    constexpr double longest_gap = 5;
    const AnalysedFrame from = analysis_->frame(earlier.frames.last);
    const AnalysedFrame to = analysis_->frame(later.frames.first);
    if (to.time - from.time > longest_gap) return;
    const Detection& last = *std::ranges::find(from.detections, earlier.track, &Detection::track);
    const Detection& next = *std::ranges::find(to.detections, later.track, &Detection::track);
    bridges_.push_back({{{{from.index, last.box}, {to.index, next.box}}},
                        earlier.track,
                        earlier.label,
                        std::min(last.score, next.score)});
}

std::optional<Box> Identities::box_of(const Person& person, int64_t frame) const {
    std::optional<Box> largest;
    if (!indexed_ || !indexed_->contains(frame)) return largest;
    for (const Detection& detection : analysis_->frame(frame, Boxes::reported).detections)
        if (person_of(*detection.track, frame) == &person &&
            (!largest || detection.box.area() > largest->area()))
            largest = detection.box;
    return largest;
}

std::optional<Place> Identities::place_of(const Person& person, int64_t frame, Span within) const {
    constexpr int64_t farthest = 300;
    constexpr std::array<Point, 5> shares{{{0.5, 0.5}, {0.5, 0.2}, {0.25, 0.5}, {0.75, 0.5}, {0.5, 0.8}}};
    for (int64_t tried = 0; tried <= 2 * farthest; ++tried) {
        const int64_t near = frame + (tried % 2 == 0 ? -tried / 2 : tried / 2 + 1);
        const std::optional<Box> box = within.contains(near) ? box_of(person, near) : std::nullopt;
        if (!box) continue;
        for (const Point share : shares) {
            const Place place{
                near,
                {std::round(box->x + share.x * box->width), std::round(box->y + share.y * box->height)}};
            if (people_at(place) == std::vector{&person}) return place;
        }
    }
    return std::nullopt;
}

/// Each new id, dismissal and bridge: from which frame on, for which track, and the id, 0 or where it ends.
std::set<std::array<int64_t, 3>> Identities::changes() const {
    std::set<std::array<int64_t, 3>> all;
    for (const Person& person : people_)
        for (const Tracklet& tracklet : person.tracklets)
            if (tracklet.id != tracklet.track || person.is_dismissed)
                all.insert({tracklet.frames.first, tracklet.track, person.is_dismissed ? 0 : tracklet.id});
    for (const Bridge& bridge : bridges_)
        all.insert({bridge.path.frames().first, bridge.track, -bridge.path.frames().last});
    return all;
}

int64_t Identities::first_difference(const Identities& other) const {
    std::vector<std::array<int64_t, 3>> differences;
    std::ranges::set_symmetric_difference(changes(), other.changes(), std::back_inserter(differences));
    return differences.empty() ? INT64_MAX : differences.front()[0];
}

}  // namespace framelane::review
