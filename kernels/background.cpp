#include "kernels/background.hpp"

#include <algorithm>
#include <cmath>

namespace framelane {

Movement find_movement(Backend& backend, ConstPixels luma, const Background* known, int threshold,
                       double rate) {
    constexpr int warm_up_frames = 16;
    const bool continues = known != nullptr && known->average.size == luma.size;
    const Background before = continues ? *known : Background{backend.image<int32_t>(luma.size)};
    if (!continues) backend.transform(StartAverage{}, luma, before.average);

    Movement found{backend.image(luma.size),
                   backend.image(luma.size),
                   backend.image(luma.size),
                   {backend.image<int32_t>(luma.size), std::min(before.frames + 1, warm_up_frames)}};
    backend.transform(RoundAverage{}, before.average, found.background);
    backend.combine(AbsoluteDifference{}, luma, found.background, found.difference);
    backend.transform(Threshold{{}, threshold, false}, found.difference, found.mask);

    // The first frames count alike, or whoever stood in the very first would haunt the mask for long.
    const double least = rate > 0 && before.frames < warm_up_frames ? 1.0 / (before.frames + 1) : 0;
    const auto update = [&](double share) {
        return UpdateAverage{static_cast<int>(std::lround(std::max(share, least) * 65536))};
    };
    backend.combine(update(rate), before.average, luma, found.next.average);
    backend.combine(update(rate / 4), before.average, luma, found.next.average, found.mask);
    return found;
}

}  // namespace framelane
