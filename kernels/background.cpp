#include "kernels/background.hpp"

#include <algorithm>
#include <cmath>

namespace framelane {
namespace {

Image<int32_t> at_exposure_of(Backend& backend, ConstPixels luma, const Image<int32_t>& average) {
    const auto samples = backend.array<ExposureSample>(SampleExposure::count);
    const auto shifts = backend.array<ExposureShift>(ProposeShift::count);
    backend.for_each_pixel({SampleExposure::columns, SampleExposure::rows},
                           SampleExposure{average, luma, samples.data()});
    backend.for_each_pixel({ProposeShift::count, 1}, ProposeShift{samples.data(), shifts.data()});
    backend.for_each_pixel({1, 1}, ChooseShift{shifts.data()});
    Image<int32_t> shifted = backend.image<int32_t>(luma.size);
    backend.transform(ShiftAverage{shifts.data()}, average, shifted);
    return shifted;
}

void clear_ghosts(Backend& backend, const Picture& luma, const Background& before, int threshold,
                  Movement& found) {
    found.next.luma = luma;
    found.next.steady = backend.image(luma.size);
    if (!before.steady) return fill(backend, found.next.steady, 0);
    backend.for_each_pixel(luma.size,
                           ClearGhosts{luma, before.luma, found.background, found.mask, before.steady,
                                       found.next.steady, found.next.average, threshold});
}

}  // namespace

Movement find_movement(Backend& backend, const Picture& luma, const Background* known, int threshold,
                       Adaptation adaptation) {
    const double rate = adaptation.rate;
    constexpr int warm_up_frames = 16;
    const bool continues = known != nullptr && known->average.size == luma.size;
    Background before = continues ? *known : Background{backend.image<int32_t>(luma.size)};
    if (!continues) backend.transform(StartAverage{}, luma, before.average);
    if (continues && adaptation.follows_exposure)
        before.average = at_exposure_of(backend, luma, before.average);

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
    if (adaptation.clears_ghosts) clear_ghosts(backend, luma, before, threshold, found);
    return found;
}

}  // namespace framelane
