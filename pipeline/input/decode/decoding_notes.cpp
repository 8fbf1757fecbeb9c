#include "pipeline/input/decode/decoding_notes.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include <fmt/format.h>

#include <utility>

#include "kernels/error.hpp"

namespace framelane {

void DecodingNotes::damage_near(double time) {
    constexpr int most_warnings = 5;
    met_damage_ = true;
    if (damage_warnings_ == most_warnings || (damage_warnings_ > 0 && time < last_damage_ + 1)) return;
    last_damage_ = time;
    log_.warn(fmt::format("{}: damaged or cut off near {:.2f} s; frames there may be missing or wrong{}",
                          name_, time,
                          ++damage_warnings_ == most_warnings ? " (further damage is not reported)" : ""));
}

void DecodingNotes::lost_at_start(double seconds, bool is_live) {
    if (seconds <= 0) return;
    // That is how every live stream is joined.
    (is_live ? log_.note : log_.warn)(
        fmt::format("{}: it starts between key frames, so its first {:.2f} s cannot be decoded and are lost",
                    name_, seconds));
}

void DecodingNotes::diagnose_stream(const AVStream& stream) {
    presentation_ = Presentation::of(stream);
    const auto* dolby = reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(
        side_data_of(stream, AV_PKT_DATA_DOVI_CONF));
    // Profile 4 and 7 have a usable base layer, whatever this older field says.
    if (dolby != nullptr && dolby->dv_bl_signal_compatibility_id == 0 && dolby->dv_profile != 4 &&
        dolby->dv_profile != 7)
        log_.warn(
            fmt::format("{}: this is Dolby Vision of profile {}, without a usable base layer, so its "
                        "colours will be wrong; export it as HDR10, HLG or SDR",
                        name_, dolby->dv_profile));
}

void DecodingNotes::diagnose_frame(const AVFrame& frame) {
    if (presentation_.field_order_of(frame) != FieldOrder::progressive && !is_deinterlaced_ &&
        !std::exchange(said_interlaced_, true))
        log_.warn(name_ +
                  ": the video is interlaced, so whatever moves looks combed unless the chain starts with "
                  "deinterlace");
    const bool has_captions = av_frame_get_side_data(&frame, AV_FRAME_DATA_A53_CC) != nullptr;
    if (writes_video_ && has_captions && !std::exchange(said_captions_, true))
        log_.warn(name_ + ": its closed captions are left out of the video");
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

}  // namespace framelane
