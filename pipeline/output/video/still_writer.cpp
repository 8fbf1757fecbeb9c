// Each frame as a picture of a numbered sequence, or the first frame as a single still.
#include <fmt/format.h>

#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/disk_wait.hpp"
#include "pipeline/output/video/frame_exporter.hpp"
#include "pipeline/output/video/still_encoder.hpp"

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
    static SinkOptions options() { return options_of<PictureSettings>(); }

    static std::vector<std::string_view> extensions() {
        std::vector<std::string_view> all(still_formats.size());
        std::ranges::transform(still_formats, all.begin(), &StillFormat::extension);
        return all;
    }

    static void check_settings(const SinkSettings& settings) {
        if (settings.get<PictureSettings>().quality == Quality::lossless &&
            still_format_of(settings).codec == AV_CODEC_ID_MJPEG)
            throw UsageError("JPEG is never lossless; write .png");
    }

    /// One picture of a motion photo is its still, and not the first frame of its film.
    static void configure_input(const SinkSettings& settings, InputSettings& input) {
        if (!is_sequence(settings)) input.prefers_embedded_video = false;
    }

    explicit StillWriter(const SinkContext& context)
        : context_(context),
          format_(still_format_of(context.settings)),
          pattern_(SequencePattern::parse(context.settings.path)),
          backend_(context.backend.fork()),
          exporter_(*backend_, context.settings.get<PictureSettings>().overlay) {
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
        if (count_ == 1 && frame.stored().format.coding.depth > 8 &&
            context_.settings.get<PictureSettings>().quality == Quality::lossless)
            throw Error(
                "a still has 8 bits and would lose the input's depth; leave out --quality lossless, or write "
                ".mkv");
        if (!disk_.is_waiting() || disk_.may_try_again()) disk_.attempt([&] { write_picture(frame); });
        disk_.report();
    }

    void finish(const std::stop_token& /*abort_token*/) override {
        disk_.report();
        report_left_over(context_, context_.settings.path, "pictures");
    }

private:
    void write_picture(Frame& frame) {
        const std::filesystem::path& path = context_.settings.path;
        const bool gray = frame.is_gray() && !exporter_.draws_on(frame);
        const AvPacket packet =
            encode_still(*exporter_.render(frame, frame.size(), gray ? format_.gray : format_.color),
                         format_.codec, context_.settings.get<PictureSettings>().quality, path);
        RecordFile file = pattern_ ? context_.files.create_next(path) : context_.files.create(path);
        file.write({reinterpret_cast<const char*>(packet->data), static_cast<size_t>(packet->size)});
        file.close();
    }

    SinkContext context_;
    DiskWait disk_{context_};
    StillFormat format_;
    std::optional<SequencePattern> pattern_;
    std::unique_ptr<Backend> backend_;
    FrameExporter exporter_;
    int64_t count_ = 0;
};

template const SinkType& sink_type_of<StillWriter>();

}  // namespace framelane
