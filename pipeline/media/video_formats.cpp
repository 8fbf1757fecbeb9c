#include "pipeline/media/video_formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <thread>

#include "kernels/error.hpp"
#include "pipeline/media/hardware_codecs.hpp"
#include "pipeline/text.hpp"

namespace framelane::media {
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
};

/// In the order they are tried. Lossless ones keep RGB, since 4:2:0 is itself a loss.
constexpr std::array<Recipe, 10> recipes{{
    {"h264", "h264_nvenc", "cq", {33, 27, 22, 17}, "preset=p4:rc=vbr"},
    {"h264", "libx264", "crf", {30, 24, 19, 13}, "preset=veryfast"},
    {"h264", "libx264rgb", nullptr, {}, "preset=ultrafast:qp=0", AV_PIX_FMT_BGR0},
    {"hevc", "hevc_nvenc", "cq", {35, 29, 24, 18}, "preset=p4:rc=vbr"},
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
    {"av1", "av1_nvenc", "cq", {44, 36, 28, 20}, "preset=p4:rc=vbr"},
    {"av1", "libaom-av1", "crf", {44, 35, 27, 16}, "usage=realtime:cpu-used=8:row-mt=1:lag-in-frames=0"},
    {"ffv1", "ffv1", nullptr, {}, "level=1:g=1", AV_PIX_FMT_BGR0},
}};

bool serves(const Recipe& recipe, std::string_view codec, Quality quality) {
    return recipe.codec == codec &&
           (codec == "ffv1" || recipe.is_lossless() == (quality == Quality::lossless));
}

/// What an encoder holds back is lost if the process is killed, so x264 may hold under a second.
void limit_delay(const EncoderRequest& request, AVCodecContext& encoder, Options& options) {
    const int budget = static_cast<int>(request.frame_rate * 0.4);
    if (request.live || budget < 3) {
        options.set("tune", "zerolatency");
        encoder.thread_type = FF_THREAD_SLICE;
        return;
    }
    // Each thread takes about 25 MB at 1080p, and on the CPU backend the stages need the cores too.
    const int most_threads = request.on_gpu ? budget : std::min(budget, 4);
    encoder.thread_count = std::min(static_cast<int>(std::thread::hardware_concurrency()) + 1, most_threads);
    options.set("x264-params", fmt::format("sync-lookahead=0:rc-lookahead={}", std::min(budget, 10)));
}

AvCodec try_recipe(const Recipe& recipe, const EncoderRequest& request) {
    const AVCodec* codec = avcodec_find_encoder_by_name(recipe.encoder);
    if (codec == nullptr) return nullptr;
    AvCodec encoder(allocated(avcodec_alloc_context3(codec)));
    const bool subsampled = recipe.format == AV_PIX_FMT_YUV420P;
    encoder->width = round_up(request.size.width, subsampled ? 2 : 1);
    encoder->height = round_up(request.size.height, subsampled ? 2 : 1);
    encoder->pix_fmt = recipe.format;
    encoder->sample_aspect_ratio = {1, 1};
    encoder->time_base = request.time_base;
    encoder->framerate = av_d2q(request.frame_rate, 100000);
    encoder->gop_size = std::max(static_cast<int>(2 * request.frame_rate), 1);
    encoder->bit_rate = 0;
    encoder->thread_count = 0;
    encoder->color_primaries = AVCOL_PRI_BT709, encoder->color_trc = AVCOL_TRC_BT709;
    encoder->color_range = subsampled ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    encoder->colorspace = !subsampled                        ? AVCOL_SPC_RGB
                          : is_high_definition(request.size) ? AVCOL_SPC_BT709
                                                             : AVCOL_SPC_SMPTE170M;
    if (request.global_header) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    // AVI keeps no times of showing, so there frames must come in order.
    if (request.in_order) encoder->max_b_frames = 0;

    Options options;
    av_dict_parse_string(options.get(), recipe.options, "=", ":", 0);
    if (!recipe.is_lossless())
        options.set(recipe.quality_option,
                    std::to_string(recipe.quality_values.at(static_cast<size_t>(request.quality))));
    if (std::string_view(recipe.encoder).starts_with("libx264")) limit_delay(request, *encoder, options);
    return avcodec_open2(encoder.get(), codec, options.get()) < 0 ? nullptr : std::move(encoder);
}

}  // namespace

std::span<const Container> containers() {
    static const std::vector<AVCodecID> common_audio{AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3};
    static const std::vector<Container> all{
        {".mp4", "mp4", {"h264", "hevc", "av1", "vp9"}, common_audio},
        {".mov", "mov", {"h264", "hevc"}, common_audio},
        {".mkv",
         "matroska",
         {"h264", "hevc", "av1", "vp9", "ffv1"},
         {AV_CODEC_ID_AAC, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3, AV_CODEC_ID_OPUS,
          AV_CODEC_ID_VORBIS, AV_CODEC_ID_FLAC, AV_CODEC_ID_PCM_S16LE}},
        {".webm", "webm", {"vp9", "av1"}, {AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS}},
        {".ts", "mpegts", {"h264", "hevc"}, common_audio},
        {".avi", "avi", {"h264", "ffv1"}, {AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_MP3, AV_CODEC_ID_AC3}},
    };
    return all;
}

std::string_view choose_codec(const Container& container, const PictureSettings& settings) {
    const auto found = settings.codec.empty() ? container.codecs.begin()
                                              : std::ranges::find(container.codecs, settings.codec);
    if (found == container.codecs.end())
        throw UsageError(unknown_name(fmt::format("codec for {}:", container.extension), settings.codec,
                                      container.codecs));
    if (std::ranges::none_of(recipes,
                             [&](const Recipe& recipe) { return serves(recipe, *found, settings.quality); }))
        throw UsageError(fmt::format("{} has no lossless mode here; use h264, vp9 or ffv1", *found));
    return *found;
}

AvCodec open_video_encoder(const EncoderRequest& request, const Log& log) {
    std::vector<std::string_view> failed;
    for (const Recipe& recipe : recipes) {
        if (!serves(recipe, request.codec, request.quality) || (recipe.is_nvenc() && !request.on_gpu))
            continue;
        if (AvCodec encoder = try_recipe(recipe, request)) {
            if (!failed.empty())
                log.note(fmt::format("NVENC cannot encode this here; using {}", recipe.encoder));
            return encoder;
        }
        failed.emplace_back(recipe.encoder);
    }
    if (avcodec_find_encoder_by_name(std::string(failed.back()).c_str()) == nullptr)
        throw Error(fmt::format("this build of FFmpeg has no {}; choose another --codec", failed.back()));
    throw Error(fmt::format("no encoder opens for {} at {}x{} (tried {}); choose another --codec",
                            request.codec, request.size.width, request.size.height, fmt::join(failed, ", ")));
}

std::vector<std::string> nvenc_codecs() {
    initialize_libav();
    std::vector<std::string> names;
    for (const Recipe& recipe : recipes)
        if (recipe.is_nvenc() && try_recipe(recipe, {.size = {640, 480}})) names.emplace_back(recipe.codec);
    return names;
}

}  // namespace framelane::media
