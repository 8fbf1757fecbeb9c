#include "pipeline/input/demux/picture_bytes.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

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

struct IsoBox {
    std::string_view type, body;
};

/// The first of the boxes that follow one another in an MP4 or HEIF file, or in one of its boxes.
std::vector<IsoBox> boxes_in(std::string_view bytes, size_t most) {
    std::vector<IsoBox> boxes;
    while (bytes.size() >= 8 && boxes.size() < most) {
        const bool is_long = number_at(bytes, 0, 4, ByteOrder::big) == 1;
        const uint64_t size = number_at(bytes, is_long ? 8 : 0, is_long ? 8 : 4, ByteOrder::big);
        boxes.push_back({part(bytes, 4, 4), part(part(bytes, 0, size), is_long ? 16 : 8)});
        bytes = size < 8 ? ""sv : part(bytes, size);
    }
    return boxes;
}

/// Empty if there is no such box.
std::string_view body_of(std::string_view type, std::string_view bytes) {
    constexpr size_t most_boxes = 64;
    for (const IsoBox& box : boxes_in(bytes, most_boxes))
        if (box.type == type) return box.body;
    return {};
}

/// Whether a chain of MP4 boxes begins here and leads to a film's index.
bool leads_to_index(std::string_view bytes) {
    constexpr size_t most_boxes = 16;
    return std::ranges::count(boxes_in(bytes, most_boxes), "moov"sv, &IsoBox::type) > 0;
}

/// The numbers of an item's properties, from 1 and in the order that they apply. `map` is an `ipma` box.
std::vector<uint64_t> properties_of(uint64_t item, std::string_view map) {
    const size_t id_size = number_at(map, 0, 1, ByteOrder::big) == 0 ? 2 : 4;
    const size_t number_size = 1 + number_at(map, 3, 1, ByteOrder::big) % 2;
    const uint64_t is_essential = uint64_t{1} << (8 * number_size - 1);
    std::vector<uint64_t> numbers;
    for (std::string_view rest = part(map, 8); !rest.empty() && numbers.empty();) {
        const uint64_t count = number_at(rest, id_size, 1, ByteOrder::big);
        for (uint64_t i = 0; i < count && number_at(rest, 0, id_size, ByteOrder::big) == item; ++i)
            numbers.push_back(number_at(rest, id_size + 1 + i * number_size, number_size, ByteOrder::big) %
                              is_essential);
        rest = part(rest, id_size + 1 + count * number_size);
    }
    return numbers;
}

/// A `clap` box holds four fractions, which refer to the picture as it has been mirrored and turned so far.
HeifView::Crop crop_in(std::string_view box, uint64_t left_turns, bool is_mirrored) {
    const auto fraction = [&](uint64_t offset) {
        const uint64_t divisor = std::max<uint64_t>(number_at(box, offset + 4, 4, ByteOrder::big), 1);
        return static_cast<int32_t>(number_at(box, offset, 4, ByteOrder::big)) / static_cast<double>(divisor);
    };
    HeifView::Crop crop{fraction(0), fraction(8), fraction(16), fraction(24)};
    for (; left_turns > 0; --left_turns) crop = {crop.height, crop.width, -crop.y, crop.x};
    if (is_mirrored) crop.x = -crop.x;
    return crop;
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

std::string_view heif_photo_format(std::string_view brand) {
    constexpr std::array heic_brands{"heic"sv, "heix"sv, "heim"sv, "heis"sv, "mif1"sv};
    if (std::ranges::count(heic_brands, brand) > 0) return "HEIC (HEIF)";
    return brand == "avif" ? "AVIF" : "";
}

std::string_view rare_picture_format(std::string_view head) {
    if (part(head, 4, 4) == "ftyp")
        return part(head, 8, 4) == "crx " ? "raw camera" : heif_photo_format(part(head, 8, 4));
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

HeifView heif_view(std::string_view head) {
    constexpr size_t most_properties = 1 << 15;
    const std::string_view meta = part(body_of("meta", head), 4), primary = body_of("pitm", meta);
    const uint64_t item = number_at(primary, 4, primary.starts_with('\0') ? 2 : 4, ByteOrder::big);
    const std::vector<IsoBox> properties = boxes_in(body_of("ipco", body_of("iprp", meta)), most_properties);

    // Any row of turns and mirrorings is one mirroring of left and right, or none, and then a turn.
    HeifView view;
    uint64_t left_turns = 0;
    bool is_mirrored = false;
    for (const uint64_t number : properties_of(item, body_of("ipma", body_of("iprp", meta)))) {
        if (number == 0 || number > properties.size()) continue;
        const auto& [type, body] = properties[number - 1];
        const uint64_t value = number_at(body, 0, 1, ByteOrder::big);
        if (type == "clap") view.crop = crop_in(body, left_turns, is_mirrored);
        if (type == "irot") left_turns = (left_turns + value) % 4;
        if (type != "imir") continue;
        const bool swaps_top_and_bottom = value % 2 == 0;
        left_turns = (4 - left_turns + (swaps_top_and_bottom ? 2 : 0)) % 4;
        is_mirrored = !is_mirrored;
    }
    view.has_alpha = std::ranges::any_of(properties, [](const IsoBox& property) {
        const auto& [type, body] = property;
        return type == "auxC" && (part(body, 4).starts_with("urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") ||
                                  part(body, 4).starts_with("urn:mpeg:hevc:2015:auxid:1"));
    });
    view.orientation = (is_mirrored ? std::array{2, 5, 4, 7} : std::array{1, 8, 3, 6}).at(left_turns);
    return view;
}

}  // namespace framelane
