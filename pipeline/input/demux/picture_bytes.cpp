#include "pipeline/input/demux/picture_bytes.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace framelane {
namespace {

using namespace std::string_view_literals;

enum class ByteOrder : uint8_t { big, little };

/// Empty or shorter if it lies beyond the end.
std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
    return offset > bytes.size() ? ""sv : bytes.substr(offset, size);
}

/// 0 if it lies beyond the end.
uint64_t number_at(std::string_view bytes, uint64_t offset, size_t size, ByteOrder order) {
    const std::string_view digits = part(bytes, offset, size);
    uint64_t value = 0;
    for (size_t i = 0; i < size && digits.size() == size; ++i)
        value = value << 8 | static_cast<uint8_t>(digits[order == ByteOrder::big ? i : size - 1 - i]);
    return value;
}

/// Whether a chain of MP4 boxes begins here and leads to a film's index.
bool leads_to_index(std::string_view bytes) {
    constexpr int most_boxes = 16;
    for (int box = 0; box < most_boxes; ++box) {
        if (part(bytes, 4, 4) == "moov") return true;
        uint64_t size = number_at(bytes, 0, 4, ByteOrder::big);
        if (size == 1) size = number_at(bytes, 8, 8, ByteOrder::big);
        if (size < 8) break;
        bytes = part(bytes, size);
    }
    return false;
}

std::string_view exif_of_png(std::string_view chunks) {
    while (chunks.size() >= 12) {
        const uint64_t size = number_at(chunks, 0, 4, ByteOrder::big);
        if (part(chunks, 4, 4) == "eXIf") return part(chunks, 8, size);
        chunks = part(chunks, 12 + size);
    }
    return {};
}

std::string_view exif_of_webp(std::string_view chunks) {
    while (chunks.size() >= 8) {
        const uint64_t size = number_at(chunks, 4, 4, ByteOrder::little);
        if (chunks.starts_with("EXIF")) return part(chunks, 8, size);
        chunks = part(chunks, 8 + size + size % 2);
    }
    return {};
}

int orientation_in_tiff(std::string_view tiff) {
    constexpr uint64_t orientation_tag = 0x112, entry_size = 12;
    if (!tiff.starts_with("II*\0"sv) && !tiff.starts_with("MM\0*"sv)) return 1;
    const ByteOrder order = tiff[0] == 'M' ? ByteOrder::big : ByteOrder::little;
    const uint64_t directory = number_at(tiff, 4, 4, order);
    const uint64_t entries = number_at(tiff, directory, 2, order);
    for (uint64_t i = 0; i < entries; ++i) {
        const std::string_view entry = part(tiff, directory + 2 + i * entry_size, entry_size);
        if (number_at(entry, 0, 2, order) != orientation_tag) continue;
        constexpr uint64_t long_type = 4;
        const uint64_t value = number_at(entry, 8, number_at(entry, 2, 2, order) == long_type ? 4 : 2, order);
        return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
    }
    return 1;
}

}  // namespace

std::string_view rare_picture_format(std::string_view head) {
    if (part(head, 4, 4) == "ftyp") {
        constexpr std::array heif_brands{"heic"sv, "heix"sv, "heim"sv, "heis"sv, "mif1"sv};
        const std::string_view brand = part(head, 8, 4);
        if (std::ranges::count(heif_brands, brand) > 0) return "HEIC (HEIF)";
        if (brand == "avif") return "AVIF";
        if (brand == "crx ") return "raw camera";
    }
    if (head.starts_with("\xFF\x0A") || part(head, 4, 4) == "JXL ") return "JPEG XL";
    if (head.starts_with("II+\0"sv) || head.starts_with("MM\0+"sv)) return "BigTIFF";
    const bool is_raw = head.starts_with("FUJIFILM") || head.starts_with("IIRO") ||
                        head.starts_with("IIU\0"sv) || (head.starts_with("II*") && part(head, 8, 2) == "CR");
    return is_raw ? "raw camera" : "";
}

std::optional<size_t> film_offset(std::string_view photo) {
    // The search begins behind the place where a HEIC photo has such a box of its own.
    for (size_t name = photo.find("ftyp", 8); name != std::string_view::npos;
         name = photo.find("ftyp", name + 4))
        if (leads_to_index(photo.substr(name - 4))) return name - 4;
    return std::nullopt;
}

int exif_orientation(std::string_view picture) {
    if (picture.starts_with("\x89PNG")) picture = exif_of_png(part(picture, 8));
    if (picture.starts_with("RIFF")) picture = exif_of_webp(part(picture, 12));
    if (picture.starts_with("Exif\0\0"sv)) picture.remove_prefix(6);
    return orientation_in_tiff(picture);
}

}  // namespace framelane
