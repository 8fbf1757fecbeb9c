#include "pipeline/output/video/video_formats.hpp"

#include <fmt/format.h>

#include <array>
#include <thread>

#include "kernels/capture_gate.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/first_failure.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/libav/cuda_device.hpp"
#include "pipeline/libav/hardware_codecs.hpp"
#include "pipeline/libav/log_phrases.hpp"

namespace framelane {
namespace {

struct Recipe {
    std::string_view codec;
    const char* encoder;
    const char* quality_option;
    std::array<int, 4> quality_values;  ///< From low to best; unused if it is lossless.
    const char* options;
    AVPixelFormat format = AV_PIX_FMT_YUV420P;

    bool is_lossless() const { return quality_option == nullptr; }
    bool is_nvenc() const { return std::string_view(encoder).ends_with("_nvenc"); }
    bool is_x264() const { return std::string_view(encoder).starts_with("libx264"); }
};

/// In the order they are tried. Lossless ones keep RGB, since 4:2:0 is itself a loss.
constexpr std::array<Recipe, 10> recipes{{
    {"h264", "h264_nvenc", "qp", {32, 26, 21, 15}, "profile=high"},
    {"h264", "libx264", "crf", {30, 24, 19, 13}, "preset=veryfast"},
    {"h264", "libx264rgb", nullptr, {}, "preset=ultrafast:qp=0", AV_PIX_FMT_BGR0},
    {"hevc", "hevc_nvenc", "qp", {34, 28, 23, 17}, "profile=main"},
    {"hevc",
     "libx265",
     "crf",
     {32, 26, 21, 15},
     "preset=superfast:tune=zerolatency:x265-params=log-level=none"},
    {"vp9", "libvpx-vp9", "crf", {44, 35, 27, 16}, "deadline=realtime:cpu-used=7:row-mt=1:lag-in-frames=0"},
    {"vp9",
     "libvpx-vp9",
     nullptr,
     {},
     "lossless=1:deadline=realtime:cpu-used=7:row-mt=1:lag-in-frames=0",
     AV_PIX_FMT_GBRP},
    {"av1", "av1_nvenc", "qp", {170, 130, 90, 50}, ""},
    {"av1", "libaom-av1", "crf", {44, 35, 27, 16}, "usage=realtime:cpu-used=8:row-mt=1:lag-in-frames=0"},
    {"ffv1", "ffv1", nullptr, {}, "level=1:g=1", AV_PIX_FMT_BGR0},
}};

bool serves(const Recipe& recipe, std::string_view codec, Quality quality) {
    return recipe.codec == codec &&
           (codec == "ffv1" || recipe.is_lossless() == (quality == Quality::lossless));
}

/// What an encoder holds back is lost if the process is killed, so it may hold under a second. Returns 0
/// where it should hold nothing.
int frames_to_hold(const EncoderRequest& request) {
    const int frames = static_cast<int>(request.frame_rate * 0.4);
    return request.live || frames < 3 ? 0 : frames;
}

int key_interval(const EncoderRequest& request) {
    return std::max(static_cast<int>(2 * request.frame_rate), 1);
}

int how_many_of(const Recipe& recipe, const EncoderRequest& request) {
    if (!recipe.is_x264() && !recipe.is_nvenc()) return 1;
    if (request.encoders > 0) return request.encoders;
    // One x264 keeps about this many cores busy. No card has more NVENC engines than this, and none says how
    // many.
    constexpr int cores_for_x264 = 3, most_x264 = 8, most_nvenc = 3;
    // Each has up to a segment of pictures waiting for it.
    constexpr size_t most_bytes = 1'000'000'000;
    const size_t room =
        recipe.is_nvenc() ? std::min(most_bytes, request.gpu.value().free_bytes() / 4) : most_bytes;
    const size_t bytes = request.size.area() * (recipe.is_lossless() ? 8 : 3) / 2 * segment_frames(request);
    const int useful = std::min(request.cores / (recipe.is_nvenc() ? 2 : cores_for_x264),
                                recipe.is_nvenc() ? most_nvenc : most_x264);
    // The first and the last round leave cores idle, so a short video is quicker with fewer and busier
    // encoders.
    constexpr int fewest_rounds = 4;
    const auto filled =
        std::max<size_t>(request.expected_frames / (fewest_rounds * segment_frames(request)), 2);
    return std::max(static_cast<int>(std::min<size_t>({room / bytes, filled, static_cast<size_t>(useful)})),
                    1);
}

void set_up_x264(const EncoderRequest& request, AVCodecContext& encoder, AvOptions& options) {
    const int budget = frames_to_hold(request);
    if (request.encoders > 1) {
        // Each may hold back a segment, which is long enough for the usual lookahead at any frame rate. Its
        // threads wait half of the time for the frames before.
        const int share = 2 * request.cores / request.encoders;
        // One of a few often has the cores nearly to itself, while the others begin or end.
        encoder.thread_count = request.encoders > 3
                                   ? std::clamp(share, 1, std::max(budget, 4))
                                   : std::clamp(share * 3 / 2, 1, std::max(budget * 4 / 3, 4));
        return;
    }
    if (budget == 0) {
        options.set("tune", "zerolatency");
        encoder.thread_type = FF_THREAD_SLICE;
        return;
    }
    constexpr int usual_lookahead = 10;
    options.set("x264-params",
                fmt::format("sync-lookahead=0:rc-lookahead={}", std::min(budget, usual_lookahead)));
    // Each thread takes about 25 MB at 1080p, and on the CPU backend the stages need the cores too.
    const int most_threads = request.gpu ? budget : std::min(budget, 4);
    encoder.thread_count = std::min(static_cast<int>(std::thread::hardware_concurrency()) + 1, most_threads);
}

void set_up_nvenc(const EncoderRequest& request, AVCodecContext& encoder, AvOptions& options) {
    // The pool also ties the encoder to the card that has the frames.
    encoder.hw_frames_ctx =
        make_gpu_frames(*request.gpu, {encoder.width, encoder.height}, encoder.pix_fmt).release();
    if (encoder.hw_frames_ctx == nullptr) throw Error("this build of FFmpeg cannot use CUDA");
    encoder.pix_fmt = AV_PIX_FMT_CUDA;
    // At "constant quality" the driver still caps the bit rate. Fixed quantizers have no cap. Those of key
    // frames and B-frames are about as far apart as x264's.
    options.add("preset=p4:rc=constqp:i_qfactor=0.87:i_qoffset=0:b_qfactor=1.1:b_qoffset=0");
    if (request.bit_rate) options.set("rc", "cbr");
    const int budget = frames_to_hold(request);
    options.set("delay", std::to_string(budget));
    if (budget == 0) options.add("tune=ll:zerolatency=1:bf=0");
}

/// From what libavcodec logged.
std::string reason_not_to_open(const std::string& logged, int status) {
    if (says(Phrase::nvenc_library_missing, logged))
        return "the driver's libnvidia-encode.so.1 is not installed; Debian's package is libnvidia-encode1";
    if (says(Phrase::nvenc_absent, logged)) return "this card has no encoder";
    if (says(Phrase::nvenc_sessions_used_up, logged))
        return "the card allows no further encoding session, or its memory is full";
    if (says(Phrase::nvenc_codec_missing, logged)) return "this card does not encode that codec";
    if (const std::string advice = line_with(Phrase::nvenc_driver_too_old, logged); !advice.empty())
        return "the driver is too old for this FFmpeg. " + advice;
    return logged.empty() ? error_text(status) : logged.substr(0, logged.find('\n'));
}

/// Throws `Error` with the reason.
AvCodec open_recipe(const Recipe& recipe, const EncoderRequest& request) {
    const AVCodec* codec = avcodec_find_encoder_by_name(recipe.encoder);
    if (codec == nullptr) throw Error(fmt::format("this build of FFmpeg has no {}", recipe.encoder));
    AvCodec encoder = make_codec(*codec);
    const bool subsampled = recipe.format == AV_PIX_FMT_YUV420P;
    encoder->width = round_up(request.size.width, subsampled ? 2 : 1);
    encoder->height = round_up(request.size.height, subsampled ? 2 : 1);
    encoder->pix_fmt = recipe.format;
    encoder->sample_aspect_ratio = {1, 1};
    encoder->time_base = request.time_base;
    encoder->framerate = av_d2q(request.frame_rate, 100000);
    encoder->gop_size = key_interval(request);
    encoder->bit_rate = 0;
    encoder->thread_count = 0;
    encoder->color_primaries = AVCOL_PRI_BT709;
    encoder->color_trc = AVCOL_TRC_BT709;
    encoder->color_range = subsampled ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    encoder->colorspace = !subsampled                        ? AVCOL_SPC_RGB
                          : is_high_definition(request.size) ? AVCOL_SPC_BT709
                                                             : AVCOL_SPC_SMPTE170M;
    if (request.global_header) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (request.in_order) encoder->max_b_frames = 0;

    AvOptions options;
    options.add(recipe.options);
    if (!request.key_periods.empty() || request.encoders > 1) options.set("forced-idr", "1");
    if (request.bit_rate) {
        // No second has much more than its share, since the rate is usually that of a link.
        encoder->bit_rate = encoder->rc_max_rate = *request.bit_rate;
        encoder->rc_buffer_size = static_cast<int>(*request.bit_rate);
    }
    if (!recipe.is_lossless() && !request.bit_rate) {
        // Told where its segments end, x264 spends fewer bits on their last frames. This makes up for it.
        const double finer = recipe.is_x264() && request.encoders > 1 ? 0.2 : 0;
        options.set(
            recipe.quality_option,
            fmt::format("{}", recipe.quality_values.at(static_cast<size_t>(request.quality)) - finer));
    }
    if (recipe.is_x264()) set_up_x264(request, *encoder, options);
    if (recipe.is_nvenc()) set_up_nvenc(request, *encoder, options);
    LogCapture logged;
    const CaptureGate::Pass pass =
        encoder->hw_frames_ctx != nullptr ? CaptureGate::for_whole_device() : nullptr;
    if (const int status = avcodec_open2(encoder.get(), codec, options.get()); status < 0)
        throw Error(reason_not_to_open(logged.take(), status));
    return encoder;
}

}  // namespace

std::span<const Container> containers() {
    static const std::vector<AVCodecID> common_audio{AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3};
    static const std::vector<Container> all{
        {".mp4", "mp4", {"h264", "hevc", "av1", "vp9"}, common_audio, {AV_CODEC_ID_MOV_TEXT}},
        {".mov", "mov", {"h264", "hevc"}, common_audio, {AV_CODEC_ID_MOV_TEXT}},
        {".mkv",
         "matroska",
         {"h264", "hevc", "av1", "vp9", "ffv1"},
         {AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3, AV_CODEC_ID_OPUS,
          AV_CODEC_ID_VORBIS, AV_CODEC_ID_FLAC, AV_CODEC_ID_PCM_S16LE},
         {AV_CODEC_ID_SUBRIP, AV_CODEC_ID_ASS, AV_CODEC_ID_WEBVTT, AV_CODEC_ID_DVD_SUBTITLE,
          AV_CODEC_ID_DVB_SUBTITLE, AV_CODEC_ID_HDMV_PGS_SUBTITLE}},
        {".webm", "webm", {"vp9", "av1"}, {AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS}, {AV_CODEC_ID_WEBVTT}},
        {".ts",
         "mpegts",
         {"h264", "hevc"},
         common_audio,
         {AV_CODEC_ID_DVB_SUBTITLE, AV_CODEC_ID_DVB_TELETEXT}},
        {".avi", "avi", {"h264", "ffv1"}, {AV_CODEC_ID_PCM_S16LE}, {}},
    };
    return all;
}

const Container& container_of(const SinkSettings& video) {
    const std::string stated = video.get<VideoSettings>().format;
    const std::string format = stated.empty() ? "mkv" : lowercase(stated);
    const std::string extension =
        video.path == "-" ? "." + format : lowercase(video.path.extension().string());
    std::vector<std::string_view> known;
    for (const Container& container : containers()) {
        if (container.extension == extension || "." + container.muxer == extension) return container;
        known.push_back(container.extension.substr(1));
    }
    throw UsageError(unknown_name("output format", format, known));
}

std::string_view choose_codec(const Container& container, const SinkSettings& settings) {
    const auto wanted = settings.get<VideoSettings>();
    if (wanted.codec == "copy")
        throw UsageError("--codec copy is for files, segments and clips, and not for " + settings.name());
    const auto found =
        wanted.codec.empty() ? container.codecs.begin() : std::ranges::find(container.codecs, wanted.codec);
    if (found == container.codecs.end())
        throw UsageError(
            unknown_name(fmt::format("codec for {}:", container.extension), wanted.codec, container.codecs));
    if (std::ranges::none_of(recipes, [&](const Recipe& recipe) {
            return serves(recipe, *found, settings.get<PictureSettings>().quality);
        }))
        throw UsageError(fmt::format("{} has no lossless mode here; use h264, vp9 or ffv1", *found));
    if (wanted.bit_rate && *found == "ffv1") throw UsageError("ffv1 is lossless, and so takes no --bitrate");
    return *found;
}

AvCodec open_video_encoder(EncoderRequest& request, const Log& log) {
    std::string reason;
    for (const Recipe& recipe : recipes) {
        if (!serves(recipe, request.codec, request.quality) || (recipe.is_nvenc() && !request.gpu)) continue;
        try {
            EncoderRequest settled = request;
            settled.encoders = how_many_of(recipe, request);
            AvCodec encoder = open_recipe(recipe, settled);
            if (settled.encoders < request.encoders)
                log.note(fmt::format("--encoders does nothing for {}", recipe.encoder));
            request.encoders = settled.encoders;
            if (!reason.empty())
                log.note(
                    fmt::format("encoding with {}, because NVENC does not open: {}", recipe.encoder, reason));
            return encoder;
        } catch (const Error& error) {
            reason = error.what();
        }
    }
    throw Error(fmt::format("no encoder opens for {} at {}x{}: {}; choose another --codec", request.codec,
                            request.size.width, request.size.height, reason));
}

AvCodec open_another(const AVCodecContext& first, const EncoderRequest& request) {
    return open_recipe(*std::ranges::find(recipes, std::string_view(first.codec->name), &Recipe::encoder),
                       request);
}

int segment_frames(const EncoderRequest& request) {
    constexpr int fewest = 20;
    return round_up(fewest, key_interval(request));
}

void encode_with(AVCodecContext& encoder, const AVFrame* picture, const PacketSink& sink) {
    constexpr std::string_view failure = "cannot encode the video";
    check(avcodec_send_frame(&encoder, picture), failure);
    for (const AvPacket packet = make_packet();;) {
        const int status = avcodec_receive_packet(&encoder, packet.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
        check(status, failure);
        sink(*packet);
    }
}

std::vector<std::string> nvenc_codecs(const CudaHandles& gpu) {
    initialize_libav();
    std::vector<std::string> names;
    FirstFailure failure;
    for (const Recipe& recipe : recipes)
        if (recipe.is_nvenc())
            failure.attempt([&] {
                open_recipe(recipe, {.size = {640, 480}, .gpu = gpu});
                names.emplace_back(recipe.codec);
            });
    if (names.empty()) failure.rethrow();
    return names;
}

}  // namespace framelane
