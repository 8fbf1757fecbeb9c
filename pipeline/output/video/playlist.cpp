// libavformat's own muxer for HLS changes the target duration after a pause, and marks no gap.
#include "pipeline/output/video/playlist.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "pipeline/libav/libav.hpp"

namespace framelane {
namespace {

/// Players that read from the disk do not undo escapes, so only what would be misread gets them.
std::string link_to(const std::filesystem::path& file) {
    std::string name = file.filename();
    if (name.find_first_of("#?%:\"\r\n") == std::string::npos) return name;
    return std::unique_ptr<char, void (*)(void*)>(allocated(curl_easy_escape(nullptr, name.c_str(), 0)),
                                                  curl_free)
        .get();
}

}  // namespace

/// Players begin three target durations before the end.
bool Playlist::has_one_to_spare() const {
    constexpr size_t usual_count = 6;
    return is_live_ && listed_.size() > usual_count &&
           listed_seconds_ - listed_.front().seconds >= 3 * target_;
}

std::vector<std::filesystem::path> Playlist::add(const std::filesystem::path& file, double seconds,
                                                 double step) {
    // A pause that does not fit into the segment is left out of the playing time, and marked.
    const double longest = target_ + leeway;
    listed_.push_back({file, step > longest ? std::min(seconds, longest) : step, is_in_gap_});
    is_in_gap_ = step > longest;
    played_ += listed_.back().seconds;
    listed_seconds_ += listed_.back().seconds;

    for (; has_one_to_spare(); listed_.pop_front()) {
        Entry& oldest = listed_.front();
        ++segments_before_;
        gaps_before_ += oldest.follows_gap ? 1 : 0;
        listed_seconds_ -= oldest.seconds;
        oldest.expiry = played_ + oldest.seconds + longest_list_;
        unlisted_.push_back(oldest);
    }
    longest_list_ = std::max(longest_list_, listed_seconds_);

    std::vector<std::filesystem::path> expired;
    for (; !unlisted_.empty() && unlisted_.front().expiry <= played_; unlisted_.pop_front())
        expired.push_back(unlisted_.front().file);
    return expired;
}

std::string Playlist::text(bool has_ended) const {
    std::string text =
        fmt::format("#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:{}\n#EXT-X-MEDIA-SEQUENCE:{}\n",
                    target_, segments_before_);
    if (gaps_before_ > 0) text += fmt::format("#EXT-X-DISCONTINUITY-SEQUENCE:{}\n", gaps_before_);
    if (!is_live_) text += "#EXT-X-PLAYLIST-TYPE:EVENT\n";
    text += "#EXT-X-INDEPENDENT-SEGMENTS\n";
    for (const Entry& entry : listed_)
        text += fmt::format("{}#EXTINF:{:.6f},\n{}\n", entry.follows_gap ? "#EXT-X-DISCONTINUITY\n" : "",
                            entry.seconds, link_to(entry.file));
    return has_ended ? text + "#EXT-X-ENDLIST\n" : text;
}

}  // namespace framelane
