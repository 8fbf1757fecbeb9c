// HLS: segments in transport streams, and a playlist that grows with them.
//
// libavformat's own would open its files by name, past the checks that keep the user's files safe.
#include <curl/curl.h>
#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "pipeline/output/define.hpp"
#include "pipeline/output/video/segment_writer.hpp"

namespace framelane {

class PlaylistWriter final : public SegmentWriter {
public:
    static std::vector<std::string_view> extensions() { return {".m3u8"}; }

    static void check_settings(const SinkSettings& settings) {
        choose_codec(container_of({segments_of_playlist(settings)}).for_part("HLS"), settings);
        if (names_segments(settings.path))
            throw UsageError(settings.name() +
                             ": a playlist names its segments itself; leave out {segment} and {time}");
    }

    explicit PlaylistWriter(const SinkContext& context)
        : SegmentWriter(context, {segments_of_playlist(context.settings)},
                        context.settings.segment.value_or(2)) {}

private:
    /// Of a live input. Players that have just read the playlist still find those before.
    static constexpr size_t listed = 6, kept = 12;

    void completed(const Segment& segment, bool is_last) override {
        segments_.push_back(segment);
        longest_ = std::max(longest_, std::lround(segment.end - segment.start));
        if (context_.input.live && segments_.size() > kept) {
            std::error_code ignored;
            remove(segments_.front().path, ignored);
            segments_.pop_front();
            ++removed_;
        }
        const std::string text = playlist(is_last);
        if (std::exchange(is_there_, true))
            replace_file(context_.settings.path, text);
        else
            context_.files.replace(context_.settings.path, text);
    }

    std::string playlist(bool has_ended) const {
        const bool is_live = context_.input.live;
        const size_t first = is_live ? segments_.size() - std::min(segments_.size(), listed) : 0;
        std::string text = fmt::format(
            "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:{}\n#EXT-X-MEDIA-SEQUENCE:{}\n{}#EXT-X-"
            "INDEPENDENT-SEGMENTS\n",
            longest_, removed_ + first, is_live ? "" : "#EXT-X-PLAYLIST-TYPE:EVENT\n");
        for (const Segment& segment : segments_ | std::views::drop(first))
            text += fmt::format("#EXTINF:{:.6f},\n{}\n", segment.end - segment.start, link_to(segment.path));
        return has_ended ? text + "#EXT-X-ENDLIST\n" : text;
    }

    /// Players that read from the disk do not undo escapes, so only what would be misread gets them.
    static std::string link_to(const std::filesystem::path& file) {
        std::string name = file.filename();
        if (name.find_first_of("#?%:\"\r\n") == std::string::npos) return name;
        return std::unique_ptr<char, void (*)(void*)>(allocated(curl_easy_escape(nullptr, name.c_str(), 0)),
                                                      curl_free)
            .get();
    }

    std::deque<Segment> segments_;
    size_t removed_ = 0;
    long longest_ = 1;
    bool is_there_ = false;
};

template const SinkType& sink_type_of<PlaylistWriter>();

}  // namespace framelane
