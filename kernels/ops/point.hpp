// Functions of one or two elements, for `Backend::transform`.
#pragma once

#include "kernels/image.hpp"

namespace framelane {

struct OnBytes {
    using In = uint8_t;
    using Other = uint8_t;
    using Out = uint8_t;
};

/// Useful with a mask.
template <class T>
struct Keep {
    using In = T;
    using Out = T;

    HOST_DEVICE T operator()(T value) const { return value; }
};

struct Lookup : OnBytes {
    const uint8_t* table;  ///< 256 entries in device memory.

    HOST_DEVICE uint8_t operator()(uint8_t value) const { return table[value]; }
};

/// White where a value is above the level, or with `invert` where it is not.
struct Threshold : OnBytes {
    int level;
    bool invert;

    HOST_DEVICE uint8_t operator()(uint8_t value) const { return (value > level) != invert ? 255 : 0; }
    /// With a second picture, the level is counted from that picture's value.
    HOST_DEVICE uint8_t operator()(uint8_t value, uint8_t base) const {
        return (value > base + level) != invert ? 255 : 0;
    }
};

struct AbsoluteDifference : OnBytes {
    HOST_DEVICE uint8_t operator()(uint8_t a, uint8_t b) const {
        return static_cast<uint8_t>(magnitude(a - b));
    }
};

/// A signed difference, shown around middle gray.
struct CentredDifference : OnBytes {
    HOST_DEVICE uint8_t operator()(uint8_t a, uint8_t b) const { return saturate(128 + a - b); }
};

struct AddDetail : OnBytes {
    int amount;  ///< In 256ths.

    HOST_DEVICE uint8_t operator()(uint8_t sharp, uint8_t blurred) const {
        return saturate(sharp + round_shift(amount * (sharp - blurred), 8));
    }
};

// A running average of gray levels has 16 fractional bits, so that even slow rates keep moving it.

struct StartAverage {
    using In = uint8_t;
    using Out = int32_t;

    HOST_DEVICE int32_t operator()(uint8_t value) const { return value << 16; }
};

struct UpdateAverage {
    using In = int32_t;
    using Other = uint8_t;
    using Out = int32_t;
    int rate;  ///< In 65536ths.

    HOST_DEVICE int32_t operator()(int32_t average, uint8_t value) const {
        return average + static_cast<int32_t>((int64_t{(value << 16) - average} * rate) >> 16);
    }
};

struct RoundAverage {
    using In = int32_t;
    using Out = uint8_t;

    HOST_DEVICE uint8_t operator()(int32_t average) const {
        return static_cast<uint8_t>(round_shift(average, 16));
    }
};

}  // namespace framelane
