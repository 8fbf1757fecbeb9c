#pragma once

#include <limits>
#include <map>

#include "pipeline/review/analysed_frame.hpp"
#include "pipeline/review/drawn_box.hpp"

namespace framelane::review {

bool is_face(const Detection& detection);
bool is_at_head(const Box& face, const Box& body);
/// The share of `box` that lies within `cover`.
double share_within(const Box& box, const Box& cover);

/// What is gathered while the frames of an analysis go by, so that no edit has to go through them again.
class TrackIndex {
public:
    struct Track {
        std::string label;
        bool is_face = false;
        std::vector<Span> present;  ///< Where it has a box, in order.
        std::vector<Span> bridged;  ///< Where that box is interpolated.
        double best_score = -std::numeric_limits<double>::infinity();
        double largest_area = 0;  ///< As a share of the picture.

        Span frames() const { return {present.front().first, present.back().last}; }
    };

    /// Detections in one place that no track took.
    struct UnmatchedDetection {
        Span frames;
        int64_t best_frame = 0;
        Detection best;
        Box last;
        int sightings = 1;
    };

    using TrackPair = std::pair<int64_t, int64_t>;

    std::optional<Span> frames;
    bool is_final = false;  ///< The input has no further frame.
    std::map<int64_t, Track> tracks;
    /// For a face and a body, in how many frames the one was the other's head.
    std::map<TrackPair, int64_t> heads;
    /// For two tracks, the lower id first, where their boxes touch.
    std::map<TrackPair, std::vector<Span>> meetings;
    std::vector<UnmatchedDetection> unmatched_detections;
    std::vector<int64_t> cuts,
        hard_cuts;  ///< The first frame after each. The hard ones are among the others.
    std::vector<Break> breaks;

    /// Frames come in order.
    void add(const AnalysedFrame& frame);

private:
    void add_heads(const AnalysedFrame& frame);
    void add_meetings(const AnalysedFrame& frame);
    void add_unmatched(const Detection& detection, const AnalysedFrame& frame);

    /// Those that may still go on, by their place in `unmatched_detections`, and the time when each was
    /// last seen.
    std::map<size_t, double> open_unmatched_;
};

}  // namespace framelane::review
