#pragma once

#include "pipeline/base/option.hpp"

namespace framelane {

enum class Quality : uint8_t { low, medium, high, best, lossless };

enum class PixelFormat : uint8_t { source, yuv420p, yuv420p10, yuv422p10, yuv444p10, rgb };

/// The settings of stills and videos alike.
struct PictureSettings {
    /// Whether boxes are drawn. Unless it is stated, they are, but not on a redacted frame.
    std::optional<bool> overlay;
    Quality quality = Quality::high;

    static void declare(Options<PictureSettings>& options);
};

struct VideoSettings {
    std::string codec;                        ///< Empty for the container's usual one.
    std::optional<PixelFormat> pixel_format;  ///< Without one, a master has the source's.
    bool no_audio = false;
    std::optional<int64_t> bit_rate;
    int encoders = 0;               ///< For one file at once. 0 takes as many as pay.
    std::optional<double> segment;  ///< In seconds.
    std::string format;             ///< For standard output; empty for Matroska.

    static void declare(Options<VideoSettings>& options);

    bool is_lossless(Quality quality) const { return quality == Quality::lossless || codec == "ffv1"; }
    /// A master keeps the input's format, and lossless sound.
    bool is_master(Quality quality) const { return is_lossless(quality) || codec == "prores"; }
};

}  // namespace framelane
