// HLS: segments in transport streams, and a playlist that grows with them.
//
// libavformat's own muxer for it changes the target duration after a pause, and marks no gap.
#include <cmath>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/video/playlist.hpp"
#include "pipeline/output/video/segment_writer.hpp"

namespace framelane {

class PlaylistWriter final : public SegmentWriter {
public:
    static std::vector<std::string_view> extensions() { return {".m3u8"}; }

    static void check_settings(const SinkSettings& settings) {
        choose_codec(container(), settings);
        if (names_segments(settings.path))
            throw UsageError(settings.name() +
                             ": a playlist names its segments itself; leave out {segment} and {time}");
    }

    static void configure_input(const SinkSettings& settings, InputSettings& input) {
        VideoSink::configure_input(settings, input);
        input.checks_rate |= input.live != Live::on;
    }

    explicit PlaylistWriter(const SinkContext& context)
        : SegmentWriter(context, segments_of_playlist(context.settings), container(),
                        key_frames_for(context)),
          playlist_(target_for(context), context.input.live) {}

private:
    /// Most browsers do not play AC-3.
    static Container container() {
        return Container{"", "mpegts", {"h264", "hevc"}, {AV_CODEC_ID_AAC, AV_CODEC_ID_MP3}}.for_part("HLS");
    }

    static double period_of(const SinkContext& context) {
        return context.settings.get<VideoSettings>().segment.value_or(2);
    }

    /// A pause in a file is a picture that stands still, and its sound goes on. A live pause is an outage.
    static KeyFrames key_frames_for(const SinkContext& context) {
        const bool may_pause = !context.input.live && context.input.longest_step > Playlist::leeway;
        return {period_of(context), may_pause ? std::optional(Playlist::leeway) : std::nullopt};
    }

    /// A slow camera's segment ends only with its next frame.
    static int target_for(const SinkContext& context) {
        const double late = context.input.live ? 1 / context.input.frame_rate - Playlist::leeway : 0;
        return static_cast<int>(std::ceil(period_of(context) + std::max(late, 0.0)));
    }

    void completed(const Segment& segment, std::optional<double> next_start) override {
        const std::vector<std::filesystem::path> expired = playlist_.add(
            segment.path, segment.end - segment.start, next_start.value_or(segment.end) - segment.start);
        const std::string text = playlist_.text(!next_start);
        if (std::exchange(is_there_, true)) {
            replace_file(context_.settings.path, text);
        } else {
            context_.files.make_way(context_.settings.path);
            context_.files.replace(context_.settings.path, text);
        }
        std::error_code ignored;
        for (const std::filesystem::path& file : expired) remove(file, ignored);
    }

    Playlist playlist_;
    bool is_there_ = false;
};

template const SinkType& sink_type_of<PlaylistWriter>();

}  // namespace framelane
