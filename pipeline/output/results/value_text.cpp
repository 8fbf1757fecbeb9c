#include "pipeline/output/results/value_text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "pipeline/base/json_text.hpp"

namespace framelane::results {
namespace {

/// Without trailing zeros, and without the exponent that the shortest form would give small numbers.
std::string decimal(double value, int places) {
    // A model may return anything, and no format of results has a word for infinity.
    constexpr double largest = std::numeric_limits<float>::max();
    if (!std::isfinite(value)) value = std::isnan(value) ? 0 : std::copysign(largest, value);
    std::string text = fmt::format("{:.{}f}", value, places);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text == "-0" ? "0" : text;
}

std::string value_text(bool value) {
    return value ? "true" : "false";
}
std::string value_text(int64_t value) {
    return fmt::to_string(value);
}
std::string value_text(double value) {
    return std::isfinite(value) ? decimal(value, 6) : "null";
}
std::string value_text(const std::string& text) {
    return json_string(text);
}

std::string value_text(const Record& record) {
    return json_object(record);
}

template <class T>
std::string value_text(const std::vector<T>& values) {
    std::string text = "[";
    for (const T& value : values) (text += text.size() > 1 ? "," : "") += value_text(value);
    return text + "]";
}

}  // namespace

std::string position_text(double pixels) {
    return decimal(pixels, 2);
}

std::string length_text(double pixels) {
    return position_text(std::max(pixels, 0.01));
}

std::string score_text(double score) {
    return decimal(score, 4);
}

std::string time_text(double seconds) {
    return decimal(seconds, 6);
}

std::string box_and_score_text(const Detection& detection) {
    const Box& box = detection.box;
    return fmt::format("{},{},{},{},{}", position_text(box.x), position_text(box.y), length_text(box.width),
                       length_text(box.height), score_text(detection.score));
}

std::string json_value(const Field& field) {
    return std::visit([](const auto& value) { return value_text(value); }, field.value);
}

std::string json_object(const Record& record) {
    std::string text = "{";
    for (const Field& field : record)
        text += fmt::format("{}{}:{}", text.size() > 1 ? "," : "", json_string(std::string(field.name)),
                            json_value(field));
    return text + "}";
}

}  // namespace framelane::results
