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
#include "pipeline/libav/picture_marks.hpp"

namespace framelane {
namespace {

struct Recipe {
    std::string_view codec;
    const char* encoder;
    const char* quality_option;
    std::array<int, 4> quality_values;  ///< From low to best; unused if it is lossless.
    const char* options;

    bool is_lossless() const { return quality_option == nullptr; }
    bool is_nvenc() const { return std::string_view(encoder).ends_with("_nvenc"); }
    bool is_x264() const { return std::string_view(encoder).starts_with("libx264"); }
    /// FFV1 alone stores half a cell of chroma.
    bool needs_even_size() const { return codec != "ffv1"; }
};

/// In the order they are tried.
constexpr std::array<Recipe, 12> recipes{{
    {"h264", "h264_nvenc", "qp", {32, 26, 21, 15}, "profile=high"},
    {"h264", "libx264", "crf", {30, 24, 19, 13}, "preset=veryfast"},
    {"h264", "libx264", nullptr, {}, "preset=ultrafast:qp=0"},
    {"h264", "libx264rgb", nullptr, {}, "preset=ultrafast:qp=0"},
    {"hevc", "hevc_nvenc", "qp", {34, 28, 23, 17}, ""},
    {"hevc", "libx265", "crf", {32, 26, 21, 15}, "preset=superfast:tune=zerolatency"},
    {"vp9", "libvpx-vp9", "crf", {44, 35, 27, 16}, "deadline=realtime:cpu-used=7:row-mt=1:lag-in-frames=0"},
    {"vp9", "libvpx-vp9", nullptr, {}, "lossless=1:deadline=realtime:cpu-used=7:row-mt=1:lag-in-frames=0"},
    {"av1", "av1_nvenc", "qp", {170, 130, 90, 50}, ""},
    {"av1", "libaom-av1", "crf", {44, 35, 27, 16}, "usage=realtime:cpu-used=8:row-mt=1:lag-in-frames=0"},
    {"ffv1", "ffv1", nullptr, {}, "g=1"},
    {"prores", "prores_aw", "profile", {1, 2, 3, 3}, "vendor=apl0"},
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
    const PictureFormat& format = request.picture.format;
    const size_t bytes = request.picture.size.area() * (format.shift_y == 0 ? 8 : 3) / 2 *
                         (format.coding.depth > 8 ? 2 : 1) * segment_frames(request);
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

/// Gives the request the nearest picture that the encoder takes.
AVPixelFormat fit_to(const Recipe& recipe, const AVCodec& codec, EncoderRequest& request) {
    VideoPicture& picture = request.picture;
    const std::string wanted = describe(picture.format);
    // Every card that has the codec takes these, and software gets the rest.
    constexpr std::array on_gpu{AV_PIX_FMT_YUV420P, AV_PIX_FMT_P010};
    const auto layouts =
        recipe.is_nvenc() ? std::span(on_gpu).first(recipe.codec == "h264" ? 1 : 2) : layouts_of(codec);
    const auto layout = fit_picture(picture, layouts, recipe.is_lossless(), recipe.needs_even_size());
    if (!layout || (recipe.is_nvenc() && describe(picture.format) != wanted))
        throw Error("it does not take " + wanted);
    return *layout;
}

void set_up_master(const Recipe& recipe, const VideoPicture& picture, AVCodecContext& encoder,
                   AvOptions& options) {
    if (picture.keeps_samples) encoder.field_order = to_libav(picture.field_order);
    if (picture.field_order != FieldOrder::progressive && (recipe.is_x264() || recipe.codec == "prores"))
        encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT;
    constexpr int prores_4444 = 4;
    if (recipe.codec == "prores" && picture.format.shift_x == 0)
        options.set("profile", std::to_string(prores_4444));
    // Version 3 has checksums, and slices that are encoded side by side. Those need some room, and lose a
    // last half cell of chroma.
    const bool takes_slices = std::min(encoder.width, encoder.height) >= 64 &&
                              encoder.width % (1 << picture.format.shift_x) == 0 &&
                              encoder.height % (1 << picture.format.shift_y) == 0;
    if (recipe.codec == "ffv1") encoder.level = takes_slices ? 3 : 1;
    const auto& metadata = picture.format.hdr_metadata;
    options.set("x265-params", "log-level=none" + (metadata ? x265_params_for(*metadata) : ""));
}

/// Throws `Error` with the reason.
AvCodec open_recipe(const Recipe& recipe, EncoderRequest& request) {
    const AVCodec* codec = avcodec_find_encoder_by_name(recipe.encoder);
    if (codec == nullptr) throw Error(fmt::format("this build of FFmpeg has no {}", recipe.encoder));
    AvCodec encoder = make_codec(*codec);
    encoder->pix_fmt = fit_to(recipe, *codec, request);
    const VideoPicture& picture = request.picture;
    const PictureFormat& format = picture.format;
    const bool is_even = recipe.needs_even_size() || !picture.keeps_samples;
    encoder->width = round_up(picture.size.width, is_even ? 1 << format.shift_x : 1);
    encoder->height = round_up(picture.size.height, is_even ? 1 << format.shift_y : 1);
    encoder->sample_aspect_ratio = {format.pixel_shape.width, format.pixel_shape.height};
    encoder->time_base = request.time_base;
    encoder->framerate = av_d2q(request.frame_rate, 100000);
    encoder->gop_size = key_interval(request);
    encoder->bit_rate = 0;
    encoder->thread_count = 0;
    encoder->color_primaries = static_cast<AVColorPrimaries>(format.tags.primaries);
    encoder->color_trc = static_cast<AVColorTransferCharacteristic>(format.tags.transfer);
    encoder->colorspace = static_cast<AVColorSpace>(format.tags.matrix);
    encoder->color_range = static_cast<AVColorRange>(format.tags.range);
    encoder->chroma_sample_location = static_cast<AVChromaLocation>(format.tags.chroma_location);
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
    set_up_master(recipe, picture, *encoder, options);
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
    using enum Container::Lossless;
    static const std::vector<AVCodecID> common_audio{AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3};
    static const std::vector<Container> all{
        {".mp4", "mp4", {"h264", "hevc", "av1", "vp9"}, common_audio, {AV_CODEC_ID_MOV_TEXT}, alac},
        {".mov", "mov", {"h264", "hevc", "prores"}, common_audio, {AV_CODEC_ID_MOV_TEXT}, pcm},
        {".mkv",
         "matroska",
         {"h264", "hevc", "av1", "vp9", "ffv1", "prores"},
         {AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3, AV_CODEC_ID_OPUS,
          AV_CODEC_ID_VORBIS, AV_CODEC_ID_FLAC, AV_CODEC_ID_PCM_S16LE},
         {AV_CODEC_ID_SUBRIP, AV_CODEC_ID_ASS, AV_CODEC_ID_WEBVTT, AV_CODEC_ID_DVD_SUBTITLE,
          AV_CODEC_ID_DVB_SUBTITLE, AV_CODEC_ID_HDMV_PGS_SUBTITLE},
         pcm},
        {".webm", "webm", {"vp9", "av1"}, {AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS}, {AV_CODEC_ID_WEBVTT}},
        {".ts",
         "mpegts",
         {"h264", "hevc"},
         common_audio,
         {AV_CODEC_ID_DVB_SUBTITLE, AV_CODEC_ID_DVB_TELETEXT}},
        {".avi", "avi", {"h264", "ffv1"}, {AV_CODEC_ID_PCM_S16LE}, {}, pcm},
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
    if (wanted.bit_rate && *found == "prores")
        throw UsageError("prores goes by --quality, and takes no --bitrate");
    if (wanted.pixel_format == PixelFormat::rgb &&
        !wanted.is_lossless(settings.get<PictureSettings>().quality))
        throw UsageError("only lossless video is RGB; add --quality lossless");
    if (wanted.pixel_format == PixelFormat::yuv420p && *found == "prores")
        throw UsageError("prores has no 8-bit 4:2:0; use --pixel-format yuv422p10");
    return *found;
}

AvCodec open_video_encoder(EncoderRequest& request, const Log& log) {
    std::string reason;
    bool is_nvenc_refused = false;
    for (const Recipe& recipe : recipes) {
        if (!serves(recipe, request.codec, request.quality) || (recipe.is_nvenc() && !request.gpu)) continue;
        try {
            EncoderRequest settled = request;
            settled.encoders = how_many_of(recipe, request);
            AvCodec encoder = open_recipe(recipe, settled);
            if (settled.encoders < request.encoders)
                log.note(fmt::format("--encoders does nothing for {}", recipe.encoder));
            const std::string wanted = describe(request.picture.format),
                              got = describe(settled.picture.format);
            if (got != wanted)
                log.note(fmt::format("the video is {}, as {} has no {} here", got, recipe.codec, wanted));
            request = settled;
            if (is_nvenc_refused)
                log.note(
                    fmt::format("encoding with {}, because NVENC does not open: {}", recipe.encoder, reason));
            return encoder;
        } catch (const Error& error) {
            reason = error.what();
            is_nvenc_refused = recipe.is_nvenc();
        }
    }
    throw Error(fmt::format("no encoder opens for {} at {}x{}: {}; choose another --codec", request.codec,
                            request.picture.size.width, request.picture.size.height, reason));
}

AvCodec open_another(const AVCodecContext& first, const EncoderRequest& request) {
    const auto is_its = [&](const Recipe& recipe) {
        return serves(recipe, request.codec, request.quality) &&
               std::string_view(first.codec->name) == recipe.encoder;
    };
    EncoderRequest same = request;
    return open_recipe(*std::ranges::find_if(recipes, is_its), same);
}

AVPixelFormat layout_for(const AVCodecContext& encoder) {
    if (encoder.hw_frames_ctx == nullptr) return encoder.pix_fmt;
    return reinterpret_cast<const AVHWFramesContext*>(encoder.hw_frames_ctx->data)->sw_format;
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
                EncoderRequest request{
                    .codec = recipe.codec, .picture = VideoPicture::usual({640, 480}), .gpu = gpu};
                open_recipe(recipe, request);
                names.emplace_back(recipe.codec);
            });
    if (names.empty()) failure.rethrow();
    return names;
}

}  // namespace framelane
