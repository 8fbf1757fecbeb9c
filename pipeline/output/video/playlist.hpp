// The text of an HLS playlist, by RFC 8216.
#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

namespace framelane {

class Playlist {
public:
    /// A segment may be this many seconds longer than the target, since players round its length.
    static constexpr double leeway = 0.45;

    /// `target` is the seconds of the longest segment, and can never change. A live playlist lists only its
    /// last segments.
    Playlist(int target, bool is_live) : target_(target), is_live_(is_live) {}

    /// The segment has `seconds` of video, and the next begins `step` seconds after its start. Returns the
    /// files that no player can still ask for.
    std::vector<std::filesystem::path> add(const std::filesystem::path& file, double seconds, double step);
    std::string text(bool has_ended) const;

private:
    struct Entry {
        std::filesystem::path file;
        double seconds = 0;
        bool follows_gap = false;
        double expiry = 0;  ///< Once it is no longer listed: the playing time until which it must stay.
    };

    bool has_one_to_spare() const;

    int target_;
    bool is_live_, is_in_gap_ = false;
    std::deque<Entry> listed_, unlisted_;
    int64_t segments_before_ = 0, gaps_before_ = 0;
    double played_ = 0, listed_seconds_ = 0, longest_list_ = 0;
};

}  // namespace framelane
