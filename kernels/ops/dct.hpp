#pragma once

#include "kernels/arithmetic.hpp"

namespace framelane {

/// The orthonormal cosine transform of eight values, in fixed point.
struct Dct8 {
    static constexpr int bits = 12;
    int at[8];

    /// Half the cosine of that many sixteenths of a half turn.
    HOST_DEVICE static constexpr int basis(int frequency, int position) {
        constexpr int halves[] = {2048, 2009, 1892, 1703, 1448, 1138, 784, 400, 0};
        const int turn = frequency == 0 ? 4 : frequency * (2 * position + 1) % 32;
        const int angle = turn > 16 ? 32 - turn : turn;
        return angle > 8 ? -halves[16 - angle] : halves[angle];
    }

    HOST_DEVICE Dct8 forward() const {
        Dct8 result{};
        UNROLL
        for (int frequency = 0; frequency < 8; ++frequency) {
            int sum = 0;
            UNROLL
            for (int i = 0; i < 4; ++i)
                sum += basis(frequency, i) * (frequency % 2 == 0 ? at[i] + at[7 - i] : at[i] - at[7 - i]);
            result.at[frequency] = round_shift(sum, bits);
        }
        return result;
    }

    /// Faded toward its ends, so that blocks four apart add up without seams.
    HOST_DEVICE Dct8 faded_inverse() const {
        Dct8 result{};
        UNROLL
        for (int i = 0; i < 4; ++i) {
            int even = 0, odd = 0;
            UNROLL
            for (int frequency = 0; frequency < 8; frequency += 2) {
                even += basis(frequency, i) * at[frequency];
                odd += basis(frequency + 1, i) * at[frequency + 1];
            }
            const int eighths = 2 * i + 1;
            result.at[i] = round_shift(((even + odd) >> 3) * eighths, bits);
            result.at[7 - i] = round_shift(((even - odd) >> 3) * eighths, bits);
        }
        return result;
    }
};

}  // namespace framelane
