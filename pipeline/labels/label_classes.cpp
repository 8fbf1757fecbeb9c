#include "pipeline/labels/label_classes.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/detection/classes.hpp"

namespace framelane::labels {

bool is_of_any_class(std::string_view label) {
    return label.empty() || label == "object";
}

bool can_match(std::string_view a, std::string_view b) {
    return is_of_any_class(a) || is_of_any_class(b) || is_same_class(a, b);
}

void add_classes(std::span<const Detection> labels, std::vector<std::string>& classes) {
    for (const Detection& label : labels) {
        const auto is_it = [&](const std::string& known) { return is_same_class(known, label.label); };
        if (label.score != 0 && std::ranges::none_of(classes, is_it)) classes.push_back(label.label);
    }
}

std::vector<std::string> classes_in(const BoxFile& labels) {
    std::vector<std::string> classes;
    for (const auto& [frame, boxes] : labels.frames) add_classes(boxes, classes);
    return classes;
}

void require_class(const std::string& wanted, const std::vector<std::string>& classes) {
    if (!classes.empty() &&
        std::ranges::none_of(classes, [&](const std::string& known) { return can_match(known, wanted); }))
        throw UsageError(
            "--class: " +
            unknown_name("class", wanted, std::vector<std::string_view>(classes.begin(), classes.end())));
}

void keep_class(const std::string& wanted, std::vector<Detection>& boxes) {
    std::erase_if(boxes, [&](const Detection& box) { return !can_match(box.label, wanted); });
}

}  // namespace framelane::labels
