#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "pipeline/base/clock_time.hpp"
#include "pipeline/frame/box.hpp"
#include "pipeline/frame/stored_picture.hpp"

namespace framelane {

/// Pictures may be up to this large, at the input and after any stage.
constexpr int max_side = 32000;
constexpr int64_t max_pixels = int64_t{1} << 27;

/// Throws `Error` if a picture of this size is beyond the limits.
void check_picture_size(Size size);

struct PrecomputedStages;

/// A decoded frame in a backend's memory, as the decoder left it. Never changed once made.
struct SourceFrame : StoredPicture {
    int64_t index = 0;  ///< Counted from the first frame of the whole input.
    double time = 0;    ///< Seconds after that frame.
    double duration = 0;
    /// A player shows `time + lead`, since it counts from the first sound or picture that is stored.
    double lead = 0;
    std::string file;  ///< Of a still, without its folder.
    std::chrono::steady_clock::time_point decoded_at;
    std::optional<ClockTime> clock;  ///< When it was filmed, or for a live input, when it came.
    bool is_rate_guessed = false;    ///< The input states no rate, so its times may be far off.
    bool is_live = false;
    /// Its results are wanted before the next frame comes, so a prompt stage holds nothing back.
    bool wants_low_latency = false;
    bool decoded_on_gpu = false;
    /// It has no pixels and goes to no output. It only shows stages the boxes around the real frames.
    bool is_preroll = false;

    /// The upright size before its pixels were made square, if that differs.
    std::optional<Size> stored_size;
    /// The size of the whole input's first frame, if a reader knows it.
    std::optional<Size> first_size;
    /// What the reader has given it for. With `field`, each coded frame comes twice.
    FieldRate rate = FieldRate::frame;
    bool is_second_field = false;
    bool repeats_field = false;  ///< A player is to show it for three fields, as on a film's DVD.

    std::vector<Detection> detections;  ///< Of a caller's own detector. The chain starts with them.
    /// As in `Annotations`: what an earlier chain of the caller's has left for this one to hide.
    std::vector<Detection> tentative;
    std::vector<Box> drawn;
    /// The results of stages that have run already. The pixels are gone if nothing later reads them.
    std::shared_ptr<const PrecomputedStages> precomputed;
};

using SourcePointer = std::shared_ptr<const SourceFrame>;

}  // namespace framelane
