#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "pipeline/chain/parameter.hpp"

namespace framelane::review {

/// What a mute comes to in the times of the frames.
struct MutedStretch {
    Range seconds;
    bool tone = false;
};

/// A stretch of sound that is silenced.
struct Mute {
    Range seconds;  ///< As a player shows them.
    /// The same seconds are silenced as counted from the first frame too. Edits of version 1 do not say which
    /// they mean.
    bool also_from_first_frame = false;
    bool tone = false;  ///< A bleep takes the place of the sound.

    bool operator==(const Mute&) const = default;
};

/// `lead` is that of a `SourceFrame`.
inline std::vector<MutedStretch> stretches_of(std::span<const Mute> mutes, double lead) {
    std::vector<MutedStretch> all;
    for (const Mute& mute : mutes) {
        all.push_back({{mute.seconds.low - lead, mute.seconds.high - lead}, mute.tone});
        if (mute.also_from_first_frame && lead != 0) all.push_back({mute.seconds, mute.tone});
    }
    return all;
}

/// Calls `set` with the place and the new level, from -1 to 1, of each muted one among `count` samples.
/// `first` is the number of the first of them. The viewer and the export both mute this way.
template <class Set>
void apply_mutes(std::span<const MutedStretch> stretches, int64_t first, int count, int rate, Set set) {
    constexpr double pitch = 1000, loudness = 0.125, ramp = 0.005;
    const auto place_of = [&](double seconds) {
        return static_cast<int>(
            std::clamp<double>(std::round(seconds * rate) - static_cast<double>(first), 0, count));
    };
    for (const auto& [seconds, tone] : stretches)
        for (int i = place_of(seconds.low), end = place_of(seconds.high); i < end; ++i) {
            const double time = static_cast<double>(first + i) / rate;
            const double swell =
                std::clamp(std::min(time - seconds.low, seconds.high - time) / ramp, 0.0, 1.0);
            set(i, tone ? loudness * swell * std::sin(2 * std::numbers::pi * pitch * (time - seconds.low))
                        : 0.0);
        }
}

}  // namespace framelane::review
