#include "tests/support/marks.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/error.hpp"
#include "tests/support/clips.hpp"

namespace framelane::test {
namespace {

constexpr const char* marked_name = "MarkedName";

std::string picture_graph() {
    std::string graph = "color=0x506070:192x108:20:d=3";
    for (const Box& box : {MarkedVideo::person, MarkedVideo::screen})
        graph += fmt::format(
            "[g];color=s=36x36:r=20:d=3,geq=lum='16+219*mod(floor(X/6)+floor(Y/6),2)':cb=128:cr=128:a=255[m];"
            "[g][m]overlay={}:{}:enable='gte(t,{})'",
            box.x, box.y, (MarkedVideo::first_marked - 0.5) / 20);
    return graph;
}

/// Nothing else in the video is as bright as a square's white, and no cover is.
bool shows_square(const Clip& clip) {
    constexpr uint8_t bright = 215;
    return std::ranges::any_of(clip.frames, [](const Decoded& frame) {
        const HostImage& picture = frame.picture;
        for (size_t i = 0; i < picture.bytes.size(); i += picture.channels)
            if (picture.bytes[i + picture.channels / 4] > bright) return true;
        return false;
    });
}

bool has_tone(const Scratch& folder, const std::string& file) {
    const std::string said =
        shell(folder, fmt::format("ffmpeg -nostdin -i '{}' -map 0:a -af volumedetect -f null -", file)).err;
    constexpr std::string_view key = "max_volume: ";
    for (size_t at = said.find(key); at != std::string::npos; at = said.find(key, at + 1))
        if (std::stod(said.substr(at + key.size())) > -40) return true;
    return false;
}

/// Returns the name of a file with the page's first picture, if it has one.
std::optional<std::string> picture_of_page(const Scratch& folder, const std::string& page) {
    if (folder.read(page).find("base64,") == std::string::npos) return std::nullopt;
    shell(
        folder,
        fmt::format("grep -o 'base64,[^\"]*' '{}' | head -1 | cut -d, -f2 | base64 -d >embedded.jpg", page));
    return "embedded.jpg";
}

}  // namespace

void MarkedVideo::make(const Scratch& folder) {
    folder.write("name.srt", fmt::format("1\n00:00:02,400 --> 00:00:02,900\n{}\n", marked_name));
    folder.write(
        "chapters.txt",
        fmt::format(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=24\nEND=30\ntitle={}\n", marked_name));
    const std::string coding = "-c:v libx264 -qp 1 -preset ultrafast -pix_fmt yuv420p";
    FFMPEG(folder,
           fmt::format(
               "-f lavfi -i \"{0}\" {1} steady.h264 -frames:v {2} {1} small.h264 "
               "-vf trim=start_frame={2},setpts=PTS-STARTPTS,scale=288:162:flags=neighbor {1} large.h264",
               picture_graph(), coding, first_enlarged));
    folder.write("both.h264", folder.read("small.h264") + folder.read("large.h264"));
    for (const char* name : {"steady", "both"}) {
        FFMPEG(folder, fmt::format("-r 20 -i {0}.h264 -c copy {0}.mp4", name));
        FFMPEG(
            folder,
            fmt::format(
                "-itsoffset 0.5 -i {0}.mp4 -f lavfi -i \"aevalsrc='sin(5000*t)*between(t,{1},{2})':d=3.5\" "
                "-f lavfi -i \"aevalsrc='sin(5000*t)*gt(t,2.4)':d=3.5\" -i name.srt -i chapters.txt "
                "-map 0 -map 1 -map 2 -map 3 -map_chapters 4 -c copy -c:a aac {0}.mkv",
                name, tone_start, tone_end));
        FFMPEG(folder,
               fmt::format("-i {0}.mkv -map 0 -c copy -c:a:0 aac -filter:a:0 volume=0 {0}-quiet.mkv", name));
    }
}

std::set<std::string> marks_in(const Scratch& folder, const std::string& below) {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / below)) {
        if (!entry.is_regular_file()) continue;
        const std::string file = entry.path().lexically_relative(folder.path());
        const std::string bytes = folder.read(file);
        if (bytes.find(marked_name) != std::string::npos) found.insert("name in " + file);
        try {
            const Clip clip = read_clip(folder / picture_of_page(folder, file).value_or(file));
            if (shows_square(clip)) found.insert("square in " + file);
            if (clip.frames.size() > 1 && has_tone(folder, file)) found.insert("tone in " + file);
        } catch (const Error&) {
            // It is no video, but may hold bare pixels.
            constexpr int longer_than_any_number = 24;
            const auto is_white = [](char byte, int /*any*/) { return static_cast<uint8_t>(byte) > 240; };
            if (std::search_n(bytes.begin(), bytes.end(), longer_than_any_number, 0, is_white) != bytes.end())
                found.insert("square in " + file);
        }
    }
    return found;
}

}  // namespace framelane::test
