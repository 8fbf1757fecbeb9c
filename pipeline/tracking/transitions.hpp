// Changes of shot that take several frames. Hard cuts are found with the camera's moves.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "pipeline/tracking/thumbnail.hpp"

namespace framelane::tracking {

struct Transition {
    enum class Kind : uint8_t {
        possible,  ///< The picture has become another, but that may be by motion.
        blank,     ///< It has faded to or from a plain picture, and anything may follow.
        dissolve,
    };

    Kind kind;
    int64_t frames = 0;  ///< How many frames before the latest it began.
};

/// Half-way through a dissolve, a picture is the mean of two that are unrelated, and so has less contrast
/// than they have. Motion changes a picture too, but keeps its contrast.
class TransitionFinder {
public:
    /// Call it for each frame in order. It returns the surest and then the shortest transition that ends at
    /// this frame, so several frames tell of the same one.
    std::optional<Transition> advance(std::shared_ptr<const Thumbnail> now, double time, bool follows_cut);

private:
    struct Seen {
        std::shared_ptr<const Thumbnail> thumbnail;
        double time;
        int64_t frame;
    };

    bool is_blank() const;

    std::deque<Seen> history_;  // The latest comes first.
    int64_t frames_ = 0, last_cut_ = 0;
};

}  // namespace framelane::tracking
