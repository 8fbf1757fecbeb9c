#include "pipeline/output/sink.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/output/video/still_writer.hpp"
#include "pipeline/output/video/video_formats.hpp"
#include "pipeline/output/video/video_writer.hpp"

namespace framelane {
namespace {

const Container& container_of(const PictureSettings& video) {
    return *std::ranges::find(containers(), lowercase(video.path.extension().string()),
                              &Container::extension);
}

}  // namespace

SinkKind sink_kind(const PictureSettings& settings) {
    const std::string extension = lowercase(settings.path.extension().string());
    std::vector<std::string_view> known;
    for (const Container& container : containers()) {
        if (container.extension == extension) {
            choose_codec(container, settings);
            return SinkKind::video;
        }
        known.push_back(container.extension);
    }
    for (const StillFormat& format : still_formats()) {
        known.push_back(format.extension);
        if (format.extension != extension) continue;
        if (!settings.codec.empty())
            throw UsageError("--codec is for videos; a picture's format follows from its extension");
        if (settings.quality == Quality::lossless && format.codec == AV_CODEC_ID_MJPEG)
            throw UsageError("JPEG is never lossless; write .png");
        return SequencePattern::parse(settings.path) ? SinkKind::sequence : SinkKind::still;
    }
    throw UsageError(settings.path.string() + ": " + unknown_name("output format", extension, known));
}

void suit_input_to(const PictureSettings& output, bool redacts, InputSettings& input) {
    const SinkKind kind = sink_kind(output);
    input.takes_film = kind != SinkKind::still;
    if (kind != SinkKind::video) return;
    input.carry = redacts ? Carry::main_sound : Carry::everything;
    input.checks_rate = container_of(output).is_avi();
}

std::unique_ptr<PictureSink> make_picture_sink(const SinkContext& context) {
    initialize_libav();
    const std::string extension = lowercase(context.settings.path.extension().string());
    if (sink_kind(context.settings) == SinkKind::video)
        return make_video_writer(context, container_of(context.settings));
    return make_still_writer(context,
                             *std::ranges::find(still_formats(), extension, &StillFormat::extension));
}

}  // namespace framelane
