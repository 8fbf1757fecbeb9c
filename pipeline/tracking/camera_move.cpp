// Moves are proposed by a few blocks, judged by some more, and refined with all. This runs on the host for
// every frame, even with a GPU, so it takes four blocks at a time.
#include "pipeline/tracking/camera_move.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace framelane::tracking {
namespace {

using Vector = std::complex<float>;

struct Voters {
    std::span<const Arrows> arrows;
    std::span<const Four> votes;
};

float sum_of(Four values) {
    return values[0] + values[1] + values[2] + values[3];
}

/// A point moves by `growth` times its place, and by `shift`. It scales too, so that a camera that moves
/// forward still finds all of the picture agreeing.
struct Similarity {
    Vector growth, shift;

    Four squared_miss(const Arrows& of) const {
        const Four across = growth.real() * of.x - growth.imag() * of.y + shift.real() - of.across;
        const Four down = growth.real() * of.y + growth.imag() * of.x + shift.imag() - of.down;
        return across * across + down * down;
    }
    /// Tukey's biweight.
    Four agreement(const Arrows& of, float tolerance) const {
        const Four share = 1 - squared_miss(of) * (1 / (tolerance * tolerance));
        return share > 0 ? share * share : Four{};
    }
    RigidMove rigid() const { return {shift, std::arg(1.0 + std::complex<double>(growth))}; }
};

/// The faint marks on a bare wall count. Noise alone makes a dent in the cost too, but a shallow one.
bool has_detail(const BlockMatch& match) {
    constexpr int least_sharpness = 12;
    return match.sharpness >= least_sharpness + match.cost / 8;
}

/// An encoder leaves a faint pattern on sky and walls, which stands still however the camera moves. So faint
/// blocks have little say, and hardly any if they stand still.
float vote_of(const BlockMatch& match) {
    constexpr float full_sharpness = 256;
    const float detail = std::min(static_cast<float>(match.sharpness) / full_sharpness, 1.0F);
    return match.x == 0 && match.y == 0 ? detail * std::max(detail, 0.25F) : std::max(detail, 0.5F);
}

/// The votes of the agreeing blocks times the variance of their places. A subject may have more detail than
/// the background, but the background lies all around it.
float support_for(Similarity model, Voters judges) {
    Four totals{}, x{}, y{}, squares{};
    for (size_t i = 0; i < judges.votes.size(); ++i) {
        const Arrows& own = judges.arrows[i];
        const Four vote = judges.votes[i] * model.agreement(own, 1);
        totals += vote;
        x += vote * own.x;
        y += vote * own.y;
        squares += vote * (own.x * own.x + own.y * own.y);
    }
    const float total = sum_of(totals);
    if (total == 0) return 0;
    // A turn or a zoom could reconcile a subject with a part of the background, so it has to earn more.
    constexpr float usual_growth = 0.01F;
    const float growth = std::sqrt(std::norm(model.growth));
    return (sum_of(squares) - std::norm(Vector(sum_of(x), sum_of(y))) / total) / (1 + growth / usual_growth);
}

/// Single blocks propose a shift, and pairs far apart a whole move. The one with the most support wins, or
/// else standing still.
Similarity best_proposal(Voters all) {
    constexpr size_t proposals = 24, most_judges = 160;
    const Voters judges{all.arrows, all.votes.first(std::min(all.votes.size(), most_judges / 4))};
    std::vector<float> running_votes(4 * judges.votes.size());
    float votes = 0;
    for (size_t i = 0; i < running_votes.size(); ++i) running_votes[i] = votes += judges.votes[i / 4][i % 4];
    const auto drawn = [&](float share) {
        const auto found = std::ranges::lower_bound(running_votes, (share - std::floor(share)) * votes);
        const auto i = static_cast<size_t>(found - running_votes.begin());
        const auto& [x, y, across, down] = all.arrows[i / 4];
        return std::pair(Vector(x[i % 4], y[i % 4]), Vector(across[i % 4], down[i % 4]));
    };
    Similarity best;
    float best_support = support_for(best, judges);
    for (size_t i = 0; i < proposals; ++i) {
        const auto [place, move] = drawn(0.618034F * static_cast<float>(i));
        const auto [other_place, other_move] = drawn(0.5F + 0.414214F * static_cast<float>(i));
        const Vector span = other_place - place;
        const Vector growth = i % 2 == 1 || span == Vector()
                                  ? Vector()
                                  : (other_move - move) * std::conj(span) / std::norm(span);
        if (std::norm(growth) > 0.15F * 0.15F) continue;
        const Similarity proposal{growth, move - growth * place};
        const float support = support_for(proposal, judges);
        if (support <= best_support) continue;
        best = proposal;
        best_support = support;
    }
    return best;
}

/// One round of weighted least squares.
Similarity refitted(Similarity model, Voters all, float tolerance) {
    Four totals{}, x{}, y{}, across{}, down{}, squares{}, outward{}, around{};
    for (size_t i = 0; i < all.votes.size(); ++i) {
        const Arrows& own = all.arrows[i];
        const Four weight = all.votes[i] * model.agreement(own, tolerance);
        const Four own_x = weight * own.x, own_y = weight * own.y;
        totals += weight;
        x += own_x;
        y += own_y;
        across += weight * own.across;
        down += weight * own.down;
        squares += own_x * own.x + own_y * own.y;
        outward += own_x * own.across + own_y * own.down;
        around += own_x * own.down - own_y * own.across;
    }
    const float total = sum_of(totals);
    if (total == 0) return model;
    const auto mean = [&](Four first, Four second) { return Vector(sum_of(first), sum_of(second)) / total; };
    const Vector place = mean(x, y), move = mean(across, down);
    const float variance = sum_of(squares) / total - std::norm(place);
    if (variance < match_side * match_side) return model;
    const Vector growth = (mean(outward, around) - move * std::conj(place)) / variance;
    return {growth, move - growth * place};
}

bool is_carried(Similarity model, Voters all, float leeway) {
    Four blocks{}, their_blocks{}, votes{}, their_votes{};
    for (size_t i = 0; i < all.votes.size(); ++i) {
        const Four vote = all.votes[i], one = vote > 0 ? Four{} + 1 : Four{};
        const Four agrees = model.squared_miss(all.arrows[i]) < leeway * leeway ? one : Four{};
        blocks += one;
        their_blocks += agrees;
        votes += vote;
        their_votes += agrees * vote;
    }
    constexpr float least_blocks = 6, least_share = 0.2F;
    return sum_of(their_blocks) >= least_blocks && (sum_of(their_blocks) >= least_share * sum_of(blocks) ||
                                                    sum_of(their_votes) >= least_share * sum_of(votes));
}

std::optional<Similarity> fitted(Voters all) {
    if (all.votes.empty()) return std::nullopt;
    Similarity model = best_proposal(all);
    // A subject that fills the picture and is not rigid agrees only roughly. Taking that for a cut would
    // jolt.
    for (const float leeway : {1.0F, 6.0F}) {
        for (const float tolerance : {1.5F, 1.0F, 0.7F}) model = refitted(model, all, tolerance * leeway);
        if (is_carried(model, all, leeway)) return model;
    }
    return std::nullopt;
}

}  // namespace

BlockVote::BlockVote(const MatchField& field, Size size)
    : agreement(ceil_div<int64_t>(field.grid.area(), 4)) {
    const int count = static_cast<int>(field.grid.area());
    blocks.reserve(count);
    // In this order, the first ones lie all over the picture, and can judge for the rest.
    int stride = count * 618 / 1000;
    while (std::gcd(stride, count) > 1) ++stride;
    for (int i = 0, block = 0; i < count; ++i, block += stride - (block + stride >= count ? count : 0))
        if (has_detail(field.matches[block])) blocks.push_back(block);

    arrows.resize(ceil_div<size_t>(blocks.size(), 4));
    votes.resize(arrows.size());
    const auto from_centre = [&](int index, int length) {
        return static_cast<float>(2 * field.start(index, length) + match_side - length) / 2;
    };
    const auto exact = [](int whole, int fine) {
        return static_cast<float>(whole * BlockMatch::fine_steps + fine) / BlockMatch::fine_steps;
    };
    for (size_t i = 0; i < blocks.size(); ++i) {
        const BlockMatch& match = field.matches[blocks[i]];
        auto& [x, y, across, down] = arrows[i / 4];
        x[i % 4] = from_centre(blocks[i] % field.grid.width, size.width);
        y[i % 4] = from_centre(blocks[i] / field.grid.width, size.height);
        across[i % 4] = exact(match.x, match.fine_x);
        down[i % 4] = exact(match.y, match.fine_y);
        votes[i / 4][i % 4] = vote_of(match);
    }

    const std::optional<Similarity> model = fitted({arrows, votes});
    if (!model) return;
    move = model->rigid();
    Four shares{};
    for (size_t i = 0; i < blocks.size(); ++i) {
        if (i % 4 == 0) shares = model->agreement(arrows[i / 4], 1);
        agreement[blocks[i] / 4][blocks[i] % 4] = shares[i % 4];
    }
}

std::optional<RigidMove> camera_move(std::span<const BlockVote* const> recent) {
    const BlockVote& now = *recent.back();
    if (!now.move) return std::nullopt;
    const size_t count = now.agreement.size();
    std::vector<Four> sums(count);
    float frames = 0;
    for (const BlockVote* vote : std::views::reverse(recent.first(recent.size() - 1))) {
        if (vote == nullptr || !vote->move || vote->agreement.size() != count) break;
        ++frames;
        for (size_t i = 0; i < count; ++i) sums[i] += vote->agreement[i];
    }
    if (frames == 0) return now.move;
    std::vector<Four> votes(now.votes.size());
    for (size_t i = 0; i < now.blocks.size(); ++i)
        votes[i / 4][i % 4] = sums[now.blocks[i] / 4][now.blocks[i] % 4];
    constexpr float say_of_a_newcomer = 0.002F;
    for (size_t i = 0; i < votes.size(); ++i) {
        const Four share = votes[i] / frames;
        votes[i] = now.votes[i] * (say_of_a_newcomer + share * share * share * share);
    }
    const std::optional<Similarity> model = fitted({now.arrows, votes});
    return model ? model->rigid() : now.move;
}

}  // namespace framelane::tracking
