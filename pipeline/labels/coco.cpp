// COCO's JSON: lists of images, categories and annotations, tied together by ids.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/dataset.hpp"

namespace framelane::labels {
namespace {

using nlohmann::json;

/// Some tools write numbers as text.
double json_number(const json& value) {
    if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
    if (!value.is_string()) return value.get<double>();
    const auto number = parse_number(value.get_ref<const std::string&>());
    if (!number) throw Error(fmt::format("'{:.40}' is no number", value.get_ref<const std::string&>()));
    return *number;
}

/// Python writes these three where JSON has no such numbers.
std::string with_nulls_for_non_numbers(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    for (bool is_in_string = false; !text.empty();) {
        constexpr std::array<std::string_view, 3> words{"NaN", "Infinity", "-Infinity"};
        const auto* word =
            is_in_string
                ? words.end()
                : std::ranges::find_if(words, [&](std::string_view one) { return text.starts_with(one); });
        const size_t length = word != words.end() ? word->size() : is_in_string && text[0] == '\\' ? 2 : 1;
        is_in_string ^= text[0] == '"';
        plain += word != words.end() ? "null" : text.substr(0, length);
        text.remove_prefix(std::min(length, text.size()));
    }
    return plain;
}

std::string json_id(const json& value) {
    if (value.is_number_integer()) return value.dump();  // A double does not hold 64 bits.
    return value.is_string() ? value.get<std::string>() : fmt::format("{}", json_number(value));
}

bool has_mark(const json& annotation, const char* mark) {
    return annotation.contains(mark) && !annotation[mark].is_null() && json_number(annotation[mark]) != 0;
}

Detection coco_label(const json& annotation, const std::map<std::string, std::string>& classes) {
    const json& box = annotation.at("bbox");
    if (box.empty()) return {};
    if (box.size() != 4) throw Error("a bbox has four numbers");
    Detection label{
        {json_number(box.at(0)), json_number(box.at(1)), json_number(box.at(2)), json_number(box.at(3))}};
    label.is_crowd = has_mark(annotation, "iscrowd");
    label.score = label.is_crowd || has_mark(annotation, "ignore") ? 0 : 1;
    if (classes.empty()) return label;
    const std::string category = json_id(annotation.at("category_id"));
    if (!classes.contains(category)) throw Error(fmt::format("there is no category {}", category));
    label.label = classes.at(category);
    return label;
}

class CocoReader {
public:
    Dataset read(std::string_view text, const std::string& file_name) {
        dataset_.name = file_name;
        try {
            const json root = json::parse(with_nulls_for_non_numbers(text));
            each(root, "images", [&](const json& image) { add_image(image); });
            if (root.contains("categories"))
                each(root, "categories", [&](const json& category) {
                    classes_[json_id(category.at("id"))] = category.at("name");
                });
            each(root, "annotations", [&](const json& annotation) { add_annotation(annotation); });
        } catch (const json::exception& error) {
            const std::string_view reason = error.what();
            throw Error(
                fmt::format("{}: {}{}", file_name, place_, reason.substr(reason.find("] ") + 2, 160)));
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}{}", file_name, place_, error.what()));
        }
        if (pictures().empty()) throw Error(file_name + ": it lists no images");
        if (empty_boxes_ > 0)
            dataset_.warnings.push_back(
                fmt::format("{}: {} of its boxes have no area, and are left out", file_name, empty_boxes_));
        read_fractions_as_such();
        return std::move(dataset_);
    }

private:
    std::vector<LabelledPicture>& pictures() { return dataset_.splits[0].pictures; }

    /// Some scripts write fractions of the picture, and no set has only boxes within its first pixel.
    void read_fractions_as_such() {
        const auto is_fraction = [](const Detection& label) {
            return std::max(label.box.right(), label.box.bottom()) < 1.5;
        };
        const auto has_only_such = [&](const LabelledPicture& picture) {
            return std::ranges::all_of(picture.boxes, is_fraction);
        };
        const auto is_empty = [](const LabelledPicture& picture) { return picture.boxes.empty(); };
        if (!std::ranges::all_of(pictures(), has_only_such) || std::ranges::all_of(pictures(), is_empty))
            return;
        for (LabelledPicture& picture : pictures()) picture.has_fractions = true;
        dataset_.warnings.push_back(
            dataset_.name + ": its boxes are not in pixels, and are read as fractions of each picture");
    }

    void each(const json& root, const char* list, const std::function<void(const json&)>& take) {
        place_.clear();
        size_t index = 0;
        for (const json& entry : root.at(list)) {
            place_ = fmt::format("{}[{}]: ", list, index++);
            take(entry);
        }
    }

    void add_image(const json& image) {
        if (!images_.emplace(json_id(image.at("id")), pictures().size()).second)
            throw Error("its id is taken");
        LabelledPicture picture{without_folders(image.at("file_name").get<std::string>())};
        const auto side = [&](const char* name) {
            return has_mark(image, name) ? static_cast<int>(std::clamp(json_number(image[name]), 0.0, 1e6))
                                         : 0;
        };
        if (const Size size{side("width"), side("height")}; size.area() > 0) picture.size = size;
        pictures().push_back(std::move(picture));
    }

    void add_annotation(const json& annotation) {
        const std::string image = json_id(annotation.at("image_id"));
        if (!images_.contains(image)) throw Error(fmt::format("there is no image {}", image));
        if (!add_label(pictures()[images_[image]].boxes, coco_label(annotation, classes_))) ++empty_boxes_;
    }

    Dataset dataset_{.splits = {{}}};
    std::map<std::string, size_t> images_;
    std::map<std::string, std::string> classes_;
    std::string place_;  // Of the entry at hand, for errors.
    int64_t empty_boxes_ = 0;
};

}  // namespace

Dataset parse_coco(std::string_view text, const std::string& file_name) {
    return CocoReader().read(text, file_name);
}

}  // namespace framelane::labels
