#include "pipeline/input/demux/photos.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "pipeline/base/text.hpp"
#include "pipeline/input/demux/picture_bytes.hpp"

namespace framelane {
namespace {

std::string first_bytes(const std::string& path, size_t most) {
    std::error_code unreadable;
    const uintmax_t size = std::filesystem::file_size(path, unreadable);
    std::string bytes(unreadable ? 0 : std::min<uintmax_t>(size, most), '\0');
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

}  // namespace

std::optional<size_t> film_in(const std::string& path) {
    constexpr std::array<std::string_view, 5> extensions{".jpg", ".jpeg", ".heic", ".heif", ".avif"};
    constexpr size_t largest_photo = size_t{1} << 28;
    if (std::ranges::count(extensions, lowercase(std::filesystem::path(path).extension().string())) == 0)
        return std::nullopt;
    return film_offset(first_bytes(path, largest_photo));
}

std::string unsupported_picture(const std::string& path) {
    const std::string_view format = rare_picture_format(first_bytes(path, 16));
    if (format.empty()) return "";
    return fmt::format("this {} picture is not supported by this build of FFmpeg; save it as JPEG or PNG",
                       format);
}

int overlooked_orientation(const AVPacket& packet, AVCodecID codec) {
    if (codec != AV_CODEC_ID_TIFF && codec != AV_CODEC_ID_PNG && codec != AV_CODEC_ID_WEBP) return 1;
    return exif_orientation({reinterpret_cast<const char*>(packet.data), static_cast<size_t>(packet.size)});
}

void attach_orientation(AVPacket& packet, int orientation) {
    if (orientation == 1) return;
    // For each orientation, {a, b, c, d} takes (x, y) to (a x + c y, b x + d y).
    constexpr std::array<std::array<int32_t, 4>, 8> turns{{{1, 0, 0, 1},
                                                           {-1, 0, 0, 1},
                                                           {-1, 0, 0, -1},
                                                           {1, 0, 0, -1},
                                                           {0, 1, 1, 0},
                                                           {0, 1, -1, 0},
                                                           {0, -1, -1, 0},
                                                           {0, -1, 1, 0}}};
    const auto [a, b, c, d] = turns.at(orientation - 1);
    constexpr int32_t one = 1 << 16;
    const std::array<int32_t, 9> matrix{a * one, b * one, 0, c * one, d * one, 0, 0, 0, 1 << 30};
    std::memcpy(allocated(av_packet_new_side_data(&packet, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix)),
                matrix.data(), sizeof matrix);
}

}  // namespace framelane
