#pragma once

#include <set>
#include <unordered_map>

#include "pipeline/review/edits.hpp"
#include "pipeline/review/strays.hpp"

namespace framelane::review {

/// A track, or the part of one between two splits.
struct Tracklet {
    int64_t track = 0;  ///< In the analysis.
    int64_t id = 0;     ///< In the results.
    Span frames;
    std::string label;
    bool is_face = false;
};

/// The tracklets of one face and body, and those that the user joined to them.
struct Person {
    std::vector<Tracklet> tracklets;  ///< In the order of their first frames.
    bool is_kept = false;
    bool is_dismissed = false;  ///< They are no person after all, and are left out of every frame.

    bool is_uncovered() const { return is_kept || is_dismissed; }
    Span frames() const;
    /// The tracklet that stands for them: a body rather than a face, and the longest of those.
    const Tracklet& main() const;
};

/// The last box before a break, and the first after it.
struct Handover {
    struct End {
        int64_t track, frame;
    };

    End before, after;
};

/// Who the tracks of an analysis are, once the edits are applied. An edit that does not name exactly one
/// person leaves a warning, and uncovers nobody.
class Identities {
public:
    Identities() = default;
    /// The analysis outlives it. While that grows, edits for frames that are still to come wait in silence.
    Identities(const Analysis& analysis, const TrackIndex& track_index, const Edits& edits);

    /// In the order in which they appear.
    const std::vector<Person>& people() const { return people_; }
    /// Where somebody who is uncovered was cut in two, because their track has a break.
    const std::vector<Handover>& handovers() const { return handovers_; }
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// Null for a track that came after the track index.
    const Person* person_of(int64_t track, int64_t frame) const;
    /// Everybody whom that place could mean.
    std::vector<const Person*> people_at(const Place& place) const;
    /// The detection, tracked or not, that it means, if that is just one.
    std::optional<DetectionAt> meant_by(const Place& place) const;
    /// Null for a stray.
    const Person* person_of(const DetectionAt& sighting) const;
    /// Its person or the stray itself has been dismissed.
    bool is_dismissed(const DetectionAt& sighting) const;
    /// A place that means nobody else, as near to `frame` as there is one within `within`.
    std::optional<Place> place_of(const Person& person, int64_t frame, Span within) const;
    /// Their largest box in that frame.
    std::optional<Box> box_of(const Person& person, int64_t frame) const;

    /// Gives a frame's boxes their ids, marks those that stay visible, drops those that are dismissed,
    /// and bridges joined tracks.
    void apply(AnalysedFrame& frame) const;
    /// Before this frame, both sets of identities in one analysis give the same boxes and ids.
    int64_t first_difference(const Identities& other) const;

private:
    /// Fills the gap between two joined tracklets.
    struct Bridge {
        DrawnBox path;
        int64_t track;  ///< Of the earlier one.
        std::string label;
        double score;
    };

    struct Entry {
        int64_t first = 0;
        size_t person = 0, tracklet = 0;
    };

    void index();
    void point_entries_at(size_t person);
    void merge(size_t into, size_t from);
    void pair_faces_with_bodies(const TrackIndex& track_index);
    void split(const Place& place, const TrackIndex& track_index);
    void cut(size_t person, int64_t frame, const TrackIndex& track_index, bool gives_new_ids);
    bool is_small_head(const Person& person, const Tracklet& face, Span around) const;
    void cut_at_breaks(size_t person, const TrackIndex& track_index);
    void join(const std::array<Place, 2>& places, const TrackIndex& track_index);
    void carry_ids_over(const Person& earlier, Person& later);
    void bridge(const Tracklet& earlier, const Tracklet& later);
    std::optional<size_t> only_person_at(const Place& place, std::string_view edit);
    std::vector<DetectionAt> candidates_for(const Place& place) const;
    void dismiss(const Place& place, std::string_view edit);
    void warn_of_place(const Place& place, std::string_view edit, bool is_empty);
    bool is_still_to_come(const Place& place) const;
    std::set<std::array<int64_t, 3>> changes() const;
    const Entry* entry_of(int64_t track, int64_t frame) const;

    const Analysis* analysis_ = nullptr;
    std::optional<Span> indexed_;
    bool is_final_ = false;
    std::vector<Person> people_;
    std::unordered_map<int64_t, std::vector<Entry>>
        entries_;                                   // For each track, in the order of their first frames.
    std::multimap<int64_t, Box> dismissed_strays_;  // By their frames.
    std::vector<Bridge> bridges_;
    std::vector<Handover> handovers_;
    int64_t highest_id_ = 0;
    std::vector<std::string> warnings_;
};

}  // namespace framelane::review
