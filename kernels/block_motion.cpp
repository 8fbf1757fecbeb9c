#include "kernels/block_motion.hpp"

namespace framelane {

MatchPyramid make_match_pyramid(Backend& backend, Picture gray) {
    const auto shorter_side = [](const Picture& level) {
        return lesser(level.size.width, level.size.height);
    };
    if (shorter_side(gray) < match_side) return {};
    MatchPyramid pyramid{std::move(gray)};
    // The top level keeps three blocks each way, so that some have room to move.
    while (shorter_side(pyramid.back()) >= 6 * match_side) pyramid.push_back(halved(backend, pyramid.back()));
    return pyramid;
}

BlockMotion find_block_motion(Backend& backend, const MatchPyramid& from,
                              std::span<const MatchPyramid* const> targets, MatchSettings settings) {
    BlockMotion motion;
    for (size_t level = from.size(); level-- > 0;) {
        const MatchSettings own = level == 0 ? settings : MatchSettings{.inertia = 3 * settings.inertia};
        const Size size = from[level].size;
        const Size grid{ceil_div(size.width, own.spacing), ceil_div(size.height, own.spacing)};
        const auto matches = backend.array<BlockMatch>(grid.area() * targets.size(), own.memory);
        BlockSearch search{.from = from[level],
                           .targets = static_cast<int>(targets.size()),
                           .field = {matches.data(), grid, own.spacing},
                           .coarser = motion.field,
                           .inertia = own.inertia,
                           .margin = own.margin};
        for (size_t i = 0; i < targets.size(); ++i) search.to[i] = (*targets[i])[level];
        backend.match_blocks(search);
        motion = {search.field, matches.owner};
    }
    return motion;
}

}  // namespace framelane
