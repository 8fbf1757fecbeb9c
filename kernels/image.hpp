// Views of pixels. They own nothing and are passed by value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/arithmetic.hpp"

namespace framelane {

struct Size {
    int width = 0, height = 0;

    HOST_DEVICE constexpr int64_t area() const { return int64_t{width} * height; }
    bool operator==(const Size&) const = default;
};

struct Rect {
    int x = 0, y = 0, width = 0, height = 0;

    HOST_DEVICE constexpr Size size() const { return {width, height}; }
    HOST_DEVICE constexpr bool empty() const { return width <= 0 || height <= 0; }
    bool operator==(const Rect&) const = default;
};

constexpr Rect intersection(Rect rect, Size bounds) {
    const int left = greater(rect.x, 0), top = greater(rect.y, 0);
    return {left, top, lesser(rect.x + rect.width, bounds.width) - left,
            lesser(rect.y + rect.height, bounds.height) - top};
}

/// A colour pixel. The fourth byte only keeps pixels aligned: filters may change it and nothing shows it.
struct alignas(4) Rgba {
    uint8_t r, g, b, a;
};

/// A pixel's three components, of any coding.
struct Triple {
    int first, second, third;
};

/// Rows of `size.width * channels` elements, `pitch` bytes apart. A view of one byte per pixel may have
/// any address and pitch; wider pixels are aligned to their size.
template <class T>
struct ImageView {
    T* data = nullptr;
    Size size;
    ptrdiff_t pitch = 0;
    int channels = 1;

    HOST_DEVICE T* row(int y) const {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        return reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + y * pitch);
    }
    HOST_DEVICE T& operator()(int x, int y) const { return row(y)[x]; }
    HOST_DEVICE T& operator()(int x, int y, int channel) const { return row(y)[x * channels + channel]; }
    HOST_DEVICE int row_length() const { return size.width * channels; }
    HOST_DEVICE explicit operator bool() const { return data != nullptr; }

    HOST_DEVICE ImageView crop(Rect rect) const {
        return {&(*this)(rect.x, rect.y, 0), rect.size(), pitch, channels};
    }

    /// The same memory as single-channel elements of another type.
    template <class Other>
    HOST_DEVICE auto as() const {
        using Element = std::conditional_t<std::is_const_v<T>, const Other, Other>;
        const auto width = static_cast<int>(row_length() * sizeof(T) / sizeof(Other));
        return ImageView<Element>{reinterpret_cast<Element*>(data), {width, size.height}, pitch};
    }

    /// Whether every row starts at a multiple of `bytes`, a power of two.
    HOST_DEVICE bool aligned_to(size_t bytes) const {
        return ((reinterpret_cast<uintptr_t>(data) | static_cast<uintptr_t>(pitch)) & (bytes - 1)) == 0;
    }

    template <class Const>
        requires(std::is_same_v<Const, const T> && !std::is_const_v<T>)
    HOST_DEVICE operator ImageView<Const>() const {
        return {data, size, pitch, channels};
    }
};

/// Eight-bit pixels: gray with one channel, or `Rgba` with four.
using Pixels = ImageView<uint8_t>;
using ConstPixels = ImageView<const uint8_t>;

}  // namespace framelane
