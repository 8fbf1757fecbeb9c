// Which detections of one frame are right.
#pragma once

#include <span>
#include <vector>

#include "pipeline/frame/box.hpp"

namespace framelane::evaluation {

constexpr double least_overlap = 0.5;

inline bool is_required(const Detection& label) {
    return label.score != 0;
}

/// Intersection over union, or for a crowd the share of the detection that lies in it. It is 0 between
/// classes.
double overlap_of(const Detection& label, const Detection& detection);

/// Whether it lies on a "don't care" label, where it is neither right nor wrong.
bool is_excused(const Detection& detection, std::span<const Detection> labels);

enum class Verdict : uint8_t { right, wrong, excused };

struct Tally {
    int64_t right = 0, wrong = 0, missed = 0;

    double precision() const {
        return right > 0 ? static_cast<double>(right) / static_cast<double>(right + wrong) : 0;
    }
    double recall() const {
        return right > 0 ? static_cast<double>(right) / static_cast<double>(right + missed) : 0;
    }
    Tally& operator+=(const Tally& other) {
        right += other.right;
        wrong += other.wrong;
        missed += other.missed;
        return *this;
    }
};

struct FrameMatch {
    std::vector<Verdict> verdicts;           ///< One for each detection.
    std::vector<const Detection*> partners;  ///< The label that each has found, or null.
    std::vector<Box> missed;

    Tally tally() const;
};

/// From the best score down, each detection takes the free label that it overlaps most.
FrameMatch match_frame(std::span<const Detection> labels, std::span<const Detection> detections);

}  // namespace framelane::evaluation
