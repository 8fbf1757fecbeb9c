// PASCAL VOC's XML, a file for each picture.
#include <fmt/format.h>

#include <pugixml.hpp>

#include "kernels/error.hpp"
#include "pipeline/base/csv.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/dataset.hpp"

namespace framelane::labels {
namespace {

double voc_edge(const pugi::xml_node& box, const char* name) {
    const auto value = field_number(std::string(trimmed(box.child_value(name))));
    if (!value)
        throw Error(
            fmt::format("an object's {} must be a number, got '{:.40}'", name, box.child_value(name)));
    return *value;
}

Detection voc_label(const pugi::xml_node& object) {
    // The corners are the outermost pixels that belong to the box, counted from 1.
    const pugi::xml_node box = object.child("bndbox");
    const auto [left, right] = std::minmax({voc_edge(box, "xmin"), voc_edge(box, "xmax")});
    const auto [top, bottom] = std::minmax({voc_edge(box, "ymin"), voc_edge(box, "ymax")});
    const std::string difficult = lowercase(trimmed(object.child_value("difficult")));
    return {{left - 1, top - 1, right - left + 1, bottom - top + 1},
            difficult == "1" || difficult == "true" ? 0.0 : 1.0,
            std::string(trimmed(object.child_value("name")))};
}

}  // namespace

std::optional<LabelledPicture> parse_voc(std::string_view text, const std::filesystem::path& file) {
    pugi::xml_document document;
    if (const auto parsed =
            document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        !parsed)
        throw Error(fmt::format("{}:{}: {}", file.string(),
                                1 + std::ranges::count(text.substr(0, parsed.offset), '\n'),
                                parsed.description()));
    const pugi::xml_node root = document.child("annotation");
    if (!root) return std::nullopt;
    // Files get renamed together, and the name inside then is stale.
    LabelledPicture picture{file.filename(), without_folders(trimmed(root.child_value("filename")))};
    const pugi::xml_node size = root.child("size");
    if (const Size stated{size.child("width").text().as_int(), size.child("height").text().as_int()};
        stated.area() > 0)
        picture.size = stated;
    try {
        for (const pugi::xml_node& object : root.children("object"))
            add_label(picture.boxes, voc_label(object));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file.string(), error.what()));
    }
    return picture;
}

}  // namespace framelane::labels
