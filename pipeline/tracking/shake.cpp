// The steady camera is a weighted straight line through the path around each frame.
#include "pipeline/tracking/shake.hpp"

#include <numbers>
#include <vector>

namespace framelane::tracking {

RigidMove steadying_move(std::span<const RigidMove> moves, size_t now) {
    if (moves.size() < 2) return {};
    std::vector<RigidMove> path(moves.size() + 1);
    for (size_t i = now; i < moves.size(); ++i) path[i + 1] = path[i].then(moves[i]);
    for (size_t i = now; i > 0; --i) path[i - 1] = path[i].then(moves[i - 1].inverse());

    // A straight line through the path. The weights fade toward both ends, so that no frame comes or goes
    // with a jolt, even where the stretch ends at `now`.
    const double middle = static_cast<double>(moves.size()) / 2, lead = static_cast<double>(now) - middle;
    std::vector<double> weights;
    double total = 0, spread = 0;
    for (size_t i = 0; i < path.size(); ++i) {
        const double offset = static_cast<double>(i) - middle;
        weights.push_back(1 + std::cos(std::numbers::pi * offset / (middle + 1)));
        total += weights.back();
        spread += weights.back() * offset * offset;
    }
    RigidMove steady;
    for (size_t i = 0; i < path.size(); ++i) {
        const double share = weights[i] * (1 / total + lead * (static_cast<double>(i) - middle) / spread);
        steady.shift += share * path[i].shift;
        steady.turn += share * path[i].turn;
    }
    return steady;
}

}  // namespace framelane::tracking
