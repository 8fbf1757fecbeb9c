// Finding how a camera's exposure has shifted, while things move in its picture.
//
// A grid of samples compares the background with the frame. Some of them each propose a shift, and the one
// that explains the most samples wins. What moves agrees with none, and so has no say.
#pragma once

#include <climits>

#include "kernels/image.hpp"

namespace framelane {

/// A level, in 256ths, becomes `level * gain / 256 + offset`.
struct ExposureShift {
    static constexpr int unit = 256;
    int gain = unit, offset = 0;
    int misfit = INT_MAX;

    /// For an average, which is in 65536ths.
    HOST_DEVICE int32_t shifted(int32_t average) const {
        return clamped(average + (average >> 8) * (gain - unit) + offset * unit, 0, 255 << 16);
    }
};

/// In 256ths of a level.
struct ExposureSample {
    int background, frame;
};

struct SampleExposure {
    static constexpr int columns = 32, rows = 18, count = columns * rows;
    ImageView<const int32_t> average;
    ConstPixels luma;
    ExposureSample* samples;

    HOST_DEVICE void operator()(int column, int row) const {
        constexpr int side = 4;
        ExposureSample sum{0, 0};
        for (int i = 0; i < side * side; ++i) {
            const int x = lesser(column * luma.size.width / columns + i % side, luma.size.width - 1);
            const int y = lesser(row * luma.size.height / rows + i / side, luma.size.height - 1);
            sum.background += average(x, y) >> 8;
            sum.frame += luma(x, y) << 8;
        }
        samples[row * columns + column] = {sum.background / (side * side), sum.frame / (side * side)};
    }
};

/// Runs once for each proposal. The first is that nothing has changed.
struct ProposeShift {
    static constexpr int count = 1 + 3 * 64;
    /// A sample that is further off shows something else than the background.
    static constexpr int worst_misfit = 16 << 8;
    const ExposureSample* samples;
    ExposureShift* proposals;

    HOST_DEVICE void operator()(int number, int /*y*/) const {
        constexpr int unit = ExposureShift::unit;
        ExposureShift shift = number == 0 ? ExposureShift{} : proposal(number - 1);
        if (shift.gain >= unit / 4 && shift.gain <= 4 * unit) {
            shift.misfit = 0;
            for (int i = 0; i < SampleExposure::count; ++i)
                shift.misfit +=
                    lesser(magnitude((shift.shifted(samples[i].background << 8) >> 8) - samples[i].frame),
                           worst_misfit);
        }
        proposals[number] = shift;
    }

private:
    /// In turn an offset, a gain, and both. A gain of 0 withdraws it.
    HOST_DEVICE ExposureShift proposal(int number) const {
        constexpr int unit = ExposureShift::unit;
        constexpr int least_contrast = 24 << 8;
        const int first = number / 3 * 9 + 4;
        const ExposureSample one = samples[first];
        if (number % 3 == 0) return {unit, one.frame - one.background};
        const ExposureSample other =
            number % 3 == 1 ? ExposureSample{0, 0} : samples[(first * 7 + 291) % SampleExposure::count];
        const int contrast = one.background - other.background;
        const int gain =
            magnitude(contrast) < least_contrast ? 0 : (one.frame - other.frame) * unit / contrast;
        return {gain, one.frame - one.background * gain / unit};
    }
};

/// Runs once, and puts the winner in the first proposal's place.
struct ChooseShift {
    ExposureShift* proposals;

    HOST_DEVICE void operator()(int /*x*/, int /*y*/) const {
        // A shift has to gain over a level for each sample, and to explain about half of them.
        constexpr int least_gain = SampleExposure::count * (3 << 7);
        constexpr int most_misfit = SampleExposure::count * ProposeShift::worst_misfit * 6 / 10;
        ExposureShift best = proposals[0];
        best.misfit = lesser(best.misfit - least_gain, most_misfit);
        for (int i = 1; i < ProposeShift::count; ++i)
            if (proposals[i].misfit < best.misfit) best = proposals[i];
        proposals[0] = best;
    }
};

struct ShiftAverage {
    using In = int32_t;
    using Out = int32_t;
    const ExposureShift* shift;

    HOST_DEVICE int32_t operator()(int32_t average) const { return shift->shifted(average); }
};

}  // namespace framelane
