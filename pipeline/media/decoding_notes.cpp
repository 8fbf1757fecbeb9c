#include "pipeline/media/decoding_notes.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"

namespace framelane::media {

void DecodingNotes::damage_near(double time) {
    constexpr int most_warnings = 5;
    if (damage_warnings_ == most_warnings || (damage_warnings_ > 0 && time < last_damage_ + 1)) return;
    last_damage_ = time;
    log_.warn(fmt::format("{}: damaged or cut off near {:.2f} s; frames there may be missing or wrong{}",
                          name_, time,
                          ++damage_warnings_ == most_warnings ? " (further damage is not reported)" : ""));
}

void DecodingNotes::software_frame(const AVFrame& frame, AVCodecID codec) {
    if (std::exchange(said_software_, true) && !needs_nvdec_) return;
    const std::string message =
        fmt::format("{}: NVDEC does not take this stream ({}, {}, {}x{})", name_, avcodec_get_name(codec),
                    av_get_pix_fmt_name(static_cast<AVPixelFormat>(frame.format)), frame.width, frame.height);
    if (needs_nvdec_) throw Error(message);
    // Nobody expects pictures or raw pixels to go through a video decoder.
    const AVCodecDescriptor* kind = avcodec_descriptor_get(codec);
    const bool is_picture =
        kind != nullptr && (kind->mime_types != nullptr || (kind->props & AV_CODEC_PROP_LOSSY) == 0);
    if (!is_picture) log_.note(message + "; decoding in software");
}

}  // namespace framelane::media
