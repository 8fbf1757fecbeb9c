// Each frame as a picture of a numbered sequence, or the first frame as a single still.
#include <fmt/format.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/video/frame_exporter.hpp"

namespace framelane {
namespace {

struct StillFormat {
    std::string_view extension;
    AVCodecID codec;
    AVPixelFormat color, gray;
};

constexpr std::array<StillFormat, 5> still_formats{{
    {".png", AV_CODEC_ID_PNG, AV_PIX_FMT_RGB24, AV_PIX_FMT_GRAY8},
    {".jpg", AV_CODEC_ID_MJPEG, AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUVJ444P},
    {".jpeg", AV_CODEC_ID_MJPEG, AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUVJ444P},
    {".bmp", AV_CODEC_ID_BMP, AV_PIX_FMT_BGR24, AV_PIX_FMT_BGR24},
    {".tiff", AV_CODEC_ID_TIFF, AV_PIX_FMT_RGB24, AV_PIX_FMT_GRAY8},
}};

const StillFormat& still_format_of(const SinkSettings& still) {
    return *std::ranges::find(still_formats, lowercase(still.path.extension().string()),
                              &StillFormat::extension);
}

}  // namespace

class StillWriter final : public Sink {
public:
    static constexpr Content content = Content::pictures;
    static constexpr bool numbers_files = true;

    static std::vector<std::string_view> extensions() {
        std::vector<std::string_view> all(still_formats.size());
        std::ranges::transform(still_formats, all.begin(), &StillFormat::extension);
        return all;
    }

    static void check_settings(const SinkSettings& settings) {
        if (!settings.codec.empty())
            throw UsageError("--codec is for videos; a picture's format follows from its extension");
        if (settings.quality == Quality::lossless && still_format_of(settings).codec == AV_CODEC_ID_MJPEG)
            throw UsageError("JPEG is never lossless; write .png");
    }

    /// One picture of a motion photo is its still, and not the first frame of its film.
    static void suit_input(const SinkSettings& settings, bool /*redacts*/, InputSettings& input) {
        if (!is_sequence(settings)) input.takes_film = false;
    }

    explicit StillWriter(const SinkContext& context)
        : context_(context),
          format_(still_format_of(context.settings)),
          pattern_(SequencePattern::parse(context.settings.path)),
          backend_(context.backend.fork()),
          exporter_(*backend_, context.settings.overlay) {
        initialize_libav();
    }

    void write(Frame& frame) override {
        const std::filesystem::path& path = context_.settings.path;
        if (++count_ > 1 && !pattern_) {
            if (count_ == 2)
                context_.log.warn(fmt::format(
                    "{} holds only the first frame; for all of them, name a sequence such as {}-%06d{}",
                    path.string(), path.stem().string(), path.extension().string()));
            return;
        }
        const bool gray = frame.is_gray() && !context_.settings.overlay;
        const AvPacket packet =
            encode(*exporter_.render(frame, frame.size(), gray ? format_.gray : format_.color));
        RecordFile file = pattern_ ? context_.files.create_next(path) : context_.files.create(path);
        file.write({reinterpret_cast<const char*>(packet->data), static_cast<size_t>(packet->size)});
        file.close();
    }

    void finish(const std::stop_token& /*hurry*/) override {
        // They are the user's, so they stay, though a player would show them after the new ones.
        const auto old = context_.files.left_over(context_.settings.path);
        if (old.size() == 1)
            context_.log.warn(old.front().string() + " is left from an earlier sequence; remove it");
        if (old.size() > 1)
            context_.log.warn(
                fmt::format("{} pictures are left from an earlier sequence, from {} to {}; remove them",
                            old.size(), old.front().string(), old.back().string()));
    }

private:
    /// With an encoder of its own, because each picture may have another size.
    AvPacket encode(AVFrame& picture) const {
        const std::string context = "cannot encode " + context_.settings.path.string();
        const AVCodec* codec = avcodec_find_encoder(format_.codec);
        if (codec == nullptr) throw Error(context + ": this build of FFmpeg has no encoder for it");
        const AvCodec encoder(allocated(avcodec_alloc_context3(codec)));
        encoder->width = picture.width;
        encoder->height = picture.height;
        encoder->pix_fmt = static_cast<AVPixelFormat>(picture.format);
        encoder->time_base = {1, 25};
        if (format_.codec == AV_CODEC_ID_MJPEG) {
            constexpr std::array quantizers{10, 5, 2, 1};
            encoder->flags |= AV_CODEC_FLAG_QSCALE;
            encoder->qmin = 1;
            encoder->color_range = picture.color_range = AVCOL_RANGE_JPEG;
            encoder->global_quality = picture.quality =
                FF_QP2LAMBDA * quantizers.at(static_cast<size_t>(context_.settings.quality));
        }
        if (format_.codec == AV_CODEC_ID_PNG) {
            // For photographs, a simple predictor gains more than slow compression does.
            encoder->compression_level = 1;
            av_opt_set(encoder->priv_data, "pred", "up", 0);
        }
        check(avcodec_open2(encoder.get(), codec, nullptr), context);
        AvPacket packet = make_packet();
        check(avcodec_send_frame(encoder.get(), &picture), context);
        check(avcodec_receive_packet(encoder.get(), packet.get()), context);
        return packet;
    }

    SinkContext context_;
    StillFormat format_;
    std::optional<SequencePattern> pattern_;
    std::unique_ptr<Backend> backend_;
    FrameExporter exporter_;
    int64_t count_ = 0;
};

template const SinkType& sink_type_of<StillWriter>();

}  // namespace framelane
