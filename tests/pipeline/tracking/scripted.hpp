// Pictures and detections that a test lays down, in place of footage and a detector.
#pragma once

#include <fmt/format.h>

#include <map>

#include "tests/support/chains.hpp"

namespace framelane::test {

using Finds = std::function<std::vector<Detection>(int)>;

inline std::vector<Frame> run_finds(Backend& backend, const std::string& stages,
                                    const std::vector<HostImage>& images, const Finds& finds) {
    Chain chain = parse_chain(stages);
    chain.insert(chain.begin(), scripted_stage("finds", {.order = true, .results = true}, [=](Step& step) {
                     step.annotations().detections = finds(static_cast<int>(step.source().index));
                 }));
    return run_frames(backend, chain, images);
}

inline std::vector<HostImage> plain(int count, Size size = {64, 48}) {
    return {static_cast<size_t>(count), HostImage(size, 1, 100)};
}

/// Blocks of random levels, seen from `left` on.
inline HostImage landscape(int left, unsigned seed) {
    const HostImage blocks = noise({100, 20}, 1, seed);
    return generate({320, 180}, 1,
                    [&](int x, int y, int /*channel*/) { return blocks.at((x + left) / 14, y / 14); });
}

using Counts = std::map<std::string, int>;

/// How often each id and label was reported.
inline Counts reported(const std::vector<Frame>& frames) {
    Counts counts;
    for (const Frame& frame : frames)
        for (const Detection& found : frame.detections)
            ++counts[fmt::format("{} {}", found.track.value_or(0), found.label)];
    return counts;
}

}  // namespace framelane::test
