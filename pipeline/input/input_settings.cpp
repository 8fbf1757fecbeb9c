#include "pipeline/input/input_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;
constexpr size_t not_found = std::string_view::npos;
constexpr std::array<std::string_view, 9> usual_still_extensions{".jpg",  ".jpeg", ".png", ".bmp", ".tif",
                                                                 ".tiff", ".webp", ".ppm", ".pgm"};

[[noreturn]] void refuse_missing(const fs::path& path, const std::error_code& reason) {
    std::error_code ignored;
    std::vector<std::string> names;
    for (fs::directory_iterator it(path.has_parent_path() ? path.parent_path() : ".", ignored);
         it != fs::directory_iterator() && names.size() < 10000; it.increment(ignored))
        if (it->path().extension() == path.extension() || it->path().stem() == path.stem())
            names.push_back(it->path().filename());
    std::string message = fmt::format("{}: {}", display_name(path), reason.message());
    if (display_name(path) != path) throw Error(message + "; a URL begins with its scheme, such as rtsp://");
    if (!names.empty() && reason == std::errc::no_such_file_or_directory) {
        const std::vector<std::string_view> choices(names.begin(), names.end());
        message += fmt::format("; did you mean '{}'?",
                               (path.parent_path() / nearest(path.filename().string(), choices)).string());
    }
    throw Error(message);
}

}  // namespace

InputKind classify(const InputSettings& input) {
    const std::string& name = input.name;
    if (name == "-") return InputKind::pipe;
    std::error_code reason;
    const fs::file_status status = fs::status(name, reason);
    const bool is_video_device =
        is_character_file(status) && fs::canonical(name).filename().string().starts_with("video");
    const bool names_v4l2 = input.format == "v4l2" || input.format == "video4linux2";
    if (is_video_device || names_v4l2 || (!exists(status) && name.starts_with("camera:")))
        return InputKind::camera;
    if (is_device_format(input.format)) return InputKind::device;
    if (is_picture_folder(input)) return InputKind::sequence;
    if (is_directory(status))
        throw Error(name + ": this is a folder; name a video in it, or add --sequence for its pictures");
    if (is_session_description(input)) return InputKind::network;
    if (exists(status)) return is_regular_file(status) ? InputKind::file : InputKind::pipe;
    if (name.starts_with("file://")) throw Error(name + ": give a local file by its path, without file://");
    if (name.find("://") != not_found) return InputKind::network;
    if (SequencePattern::parse(name)) return InputKind::sequence;
    refuse_missing(name, reason);
}

bool is_device_format(const std::string& name) {
    initialize_libav();
    const AVInputFormat* format = av_find_input_format(name.c_str());
    return format != nullptr && format->priv_class != nullptr &&
           AV_IS_INPUT_DEVICE(format->priv_class->category);
}

bool is_session_description(const InputSettings& input) {
    std::error_code ignored;
    return fs::is_regular_file(input.name, ignored) &&
           (input.format.empty() ? lowercase(fs::path(input.name).extension().string()) == ".sdp"
                                 : input.format == "sdp");
}

bool is_picture_folder(const InputSettings& input) {
    std::error_code ignored;
    return input.reads_folder && fs::is_directory(input.name, ignored);
}

bool is_named_like_a_still(const fs::path& path) {
    return std::ranges::count(usual_still_extensions, lowercase(path.extension().string())) > 0;
}

std::vector<std::string_view> usual_extensions() {
    std::vector<std::string_view> extensions{
        ".mp4", ".m4v",  ".mov", ".mkv",  ".webm", ".avi",  ".ts",    ".mts",  ".m2ts", ".mpg", ".mpeg",
        ".vob", ".wmv",  ".asf", ".flv",  ".3gp",  ".ogv",  ".mxf",   ".dav",  ".dv",   ".y4m", ".nut",
        ".ivf", ".h264", ".264", ".h265", ".265",  ".hevc", ".mjpeg", ".mjpg", ".gif"};
    extensions.insert(extensions.end(), usual_still_extensions.begin(), usual_still_extensions.end());
    return extensions;
}

}  // namespace framelane
