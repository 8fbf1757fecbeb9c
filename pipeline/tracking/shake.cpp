// The fit favours blocks that lie far apart. The steady camera is a weighted straight line through the path
// around each frame.
#include "pipeline/tracking/shake.hpp"

#include <algorithm>
#include <numbers>
#include <vector>

namespace framelane::tracking {
namespace {

using Vector = std::complex<double>;

struct Arrow {
    Vector from, to;
    double vote;
};

/// It scales too, so that a camera that moves forward still finds all of the picture agreeing.
struct Similarity {
    Vector factor{1, 0}, shift;

    double squared_miss(const Arrow& arrow) const {
        const Vector from = arrow.from;
        const double x =
            factor.real() * from.real() - factor.imag() * from.imag() + shift.real() - arrow.to.real();
        const double y =
            factor.real() * from.imag() + factor.imag() * from.real() + shift.imag() - arrow.to.imag();
        return x * x + y * y;
    }
};

/// Tukey's biweight.
double agreement(const Similarity& model, const Arrow& arrow, double tolerance) {
    const double share = std::max(1 - model.squared_miss(arrow) / (tolerance * tolerance), 0.0);
    return arrow.vote * share * share;
}

/// An encoder leaves a faint pattern on sky and walls, which stands still however the camera moves. So faint
/// blocks have little say, and hardly any if they stand still.
double vote_of(const BlockMatch& match) {
    constexpr double full_sharpness = 256;
    const double detail = std::min(match.sharpness / full_sharpness, 1.0);
    return match.x == 0 && match.y == 0 ? detail * std::max(detail, 0.25) : std::max(detail, 0.5);
}

std::vector<Arrow> arrows_of(const MatchField& field, Size size) {
    constexpr int least_sharpness = 12;  // The faint marks on a bare wall count.
    std::vector<Arrow> arrows;
    for (int row = 0; row < field.grid.height; ++row)
        for (int column = 0; column < field.grid.width; ++column) {
            const BlockMatch& match = field.at(column, row);
            // Noise alone makes a dent in the cost too, but a shallow one.
            if (match.sharpness < least_sharpness + match.cost / 8) continue;
            const Vector from(field.start(column, size.width) + (match_side - size.width) / 2.0,
                              field.start(row, size.height) + (match_side - size.height) / 2.0);
            const Vector fine = Vector(match.fine_x, match.fine_y) / double{BlockMatch::fine_steps};
            arrows.push_back({from, from + Vector(match.x, match.y) + fine, vote_of(match)});
        }
    return arrows;
}

/// The number of agreeing blocks times the variance of their places. A subject may have more detail than the
/// background, but the background lies all around it.
double support_for(const Similarity& model, std::span<const Arrow> arrows) {
    constexpr size_t most_judges = 160;
    double votes = 0, squares = 0;
    Vector places;
    for (size_t judge = 0; judge < arrows.size(); judge += arrows.size() / most_judges + 1) {
        const double vote = agreement(model, arrows[judge], 1);
        votes += vote;
        places += vote * arrows[judge].from;
        squares += vote * std::norm(arrows[judge].from);
    }
    return votes > 0 ? squares - std::norm(places) / votes : 0;
}

/// Pairs of blocks far apart each propose a move. The one with the most support wins, or else standing still.
Similarity best_proposal(std::span<const Arrow> arrows) {
    constexpr int proposals = 24;
    std::vector<double> running_votes;
    double votes = 0;
    for (const Arrow& arrow : arrows) running_votes.push_back(votes += arrow.vote);
    const auto drawn = [&](double share) -> const Arrow& {
        return arrows[std::ranges::lower_bound(running_votes, share * votes) - running_votes.begin()];
    };
    Similarity best;
    double best_support = support_for(best, arrows);
    for (int i = 0; i < proposals; ++i) {
        const double first = std::fmod(0.618034 * i, 1);
        const Arrow &a = drawn(first), &b = drawn(std::fmod(first + 0.25 + std::fmod(0.414214 * i, 0.5), 1));
        if (a.from == b.from) continue;
        const Vector factor = (b.to - a.to) / (b.from - a.from);
        if (std::abs(factor - 1.0) > 0.15) continue;
        const Similarity proposal{factor, a.to - factor * a.from};
        const double support = support_for(proposal, arrows);
        if (support <= best_support) continue;
        best = proposal;
        best_support = support;
    }
    return best;
}

/// One round of weighted least squares.
Similarity refitted(const Similarity& model, std::span<const Arrow> arrows, double tolerance) {
    double total = 0, spread = 0;
    Vector from, to, product;
    for (const Arrow& arrow : arrows) {
        const double weight = agreement(model, arrow, tolerance);
        total += weight;
        from += weight * arrow.from;
        to += weight * arrow.to;
        spread += weight * (arrow.from * std::conj(arrow.from)).real();
        product += weight * arrow.to * std::conj(arrow.from);
    }
    if (total == 0 || spread - std::norm(from) / total < total * match_side * match_side) return model;
    const Vector factor = (product - to * std::conj(from) / total) / (spread - std::norm(from) / total);
    return {factor, (to - factor * from) / total};
}

}  // namespace

std::optional<RigidMove> fit_rigid_move(const MatchField& field, Size size) {
    constexpr size_t least_blocks = 6;
    const std::vector<Arrow> arrows = arrows_of(field, size);
    if (arrows.size() < least_blocks) return std::nullopt;
    Similarity model = best_proposal(arrows);
    // A subject that fills the picture and is not rigid agrees only roughly. Taking that for a cut would
    // jolt.
    for (const double leeway : {1.0, 6.0}) {
        for (const double tolerance : {1.5, 1.0, 0.7}) model = refitted(model, arrows, tolerance * leeway);
        size_t agreeing = 0;
        double votes = 0, all_votes = 0;
        for (const Arrow& arrow : arrows) {
            const bool agrees = model.squared_miss(arrow) < leeway * leeway;
            agreeing += agrees ? 1 : 0;
            votes += agrees ? arrow.vote : 0;
            all_votes += arrow.vote;
        }
        if (agreeing >= least_blocks && (agreeing >= arrows.size() / 5 || votes >= all_votes / 5))
            return RigidMove{model.shift, std::arg(model.factor)};
    }
    return std::nullopt;
}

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
