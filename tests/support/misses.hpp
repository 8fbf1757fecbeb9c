// How well the stops of a review lead to what a detector has missed.
#pragma once

#include <map>

#include "pipeline/run/review/analyse.hpp"
#include "tests/support/program.hpp"

namespace framelane::test {

/// Each frame's true boxes, with their ids.
using Truth = std::map<int64_t, std::vector<Detection>>;

/// People who cross a picture from side to side, one after the other, each in 0.5 to 1.5 times `frames_each`.
Truth walkers(Size picture, int64_t frames, int people, int frames_each);
/// As MOT rows without ids, for `import`.
std::string detections_text(const Truth& truth);

/// While it lives, analyses are cached in that folder, in this program and in those that it starts.
class CacheIn {
public:
    explicit CacheIn(const Scratch& folder);
    ~CacheIn();
    CacheIn(const CacheIn&) = delete;
    CacheIn& operator=(const CacheIn&) = delete;

private:
    std::optional<std::string> former_;
};

std::shared_ptr<review::Analysis> analysis_of(Backend& backend, const InputSettings& input,
                                              const Chain& chain);

struct MissScore {
    int stretches = 0;  ///< In which more than half of somebody's box is bare.
    int found = 0;      ///< Those with a doubt within a second.
    int stops = 0;
};

/// Deletes runs of up to 5 s from the tracks at random, and single boxes too, and runs `track,redact` on the
/// rest.
MissScore score_misses(Backend& backend, const std::filesystem::path& video, const Truth& truth,
                       double frame_rate, unsigned seed);

}  // namespace framelane::test
