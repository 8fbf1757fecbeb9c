#include "pipeline/output/results/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/csv.hpp"
#include "pipeline/base/json_text.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/box_columns.hpp"

namespace framelane::results {
namespace {

constexpr std::array<std::string_view, 3> extensions{".jsonl", ".csv", ".txt"};

/// Without trailing zeros, and without the exponent that the shortest form would give small numbers.
std::string decimal(double value, int places) {
    std::string text = fmt::format("{:.{}f}", value, places);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text == "-0" ? "0" : text;
}

std::string pixels(double value) {
    return decimal(value, 2);
}
/// A box that is rounded to nothing could not be read back.
std::string length(double value) {
    return pixels(std::max(value, 0.01));
}
std::string score(double value) {
    return decimal(value, 4);
}
std::string seconds(double value) {
    return decimal(value, 6);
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
    std::string text = "{";
    for (const Field& field : record)
        text += fmt::format(R"({}"{}":{})", text.size() > 1 ? "," : "", field.name, json_value(field));
    return text + "}";
}

template <class T>
std::string value_text(const std::vector<T>& values) {
    std::string text = "[";
    for (const T& value : values) (text += text.size() > 1 ? "," : "") += value_text(value);
    return text + "]";
}

std::string json_line(const Frame& frame) {
    const SourceFrame& source = frame.source();
    std::string line = fmt::format(R"({{"frame":{},"time":{},"width":{},"height":{})", source.index,
                                   seconds(source.time), source.size.width, source.size.height);
    for (const Report& report : frame.reports)
        line += "," + json_string(report.stage_id) + ":" + value_text(report.fields);
    line += R"(,"detections":[)";
    const char* separator = "";
    for (const auto& [box, confidence, label, track, interpolated] : frame.detections) {
        line += fmt::format(R"({}{{"x":{},"y":{},"width":{},"height":{},"score":{},"label":{})",
                            std::exchange(separator, ","), pixels(box.x), pixels(box.y), length(box.width),
                            length(box.height), score(confidence), json_string(label));
        if (track) line += fmt::format(R"(,"track":{})", *track);
        line += interpolated ? R"(,"interpolated":true})" : "}";
    }
    return line + "]}\n";
}

}  // namespace

std::string json_value(const Field& field) {
    return std::visit([](const auto& value) { return value_text(value); }, field.value);
}

bool is_results_file(const std::filesystem::path& path) {
    return std::ranges::count(extensions, lowercase(path.extension().string())) > 0;
}

Format format_of(const std::filesystem::path& path) {
    const std::string extension = path == "-" ? ".jsonl" : lowercase(path.extension().string());
    const auto* found = std::ranges::find(extensions, extension);
    if (found == extensions.end())
        throw UsageError(path.string() + ": " + unknown_name("results format", extension, extensions));
    return static_cast<Format>(found - extensions.begin());
}

std::string header(Format format) {
    return format == Format::csv ? std::string(labels::own_csv_header) + "\n" : "";
}

std::string lines(Format format, const Frame& frame) {
    if (format == Format::json_lines) return json_line(frame);
    const SourceFrame& source = frame.source();
    std::string rows;
    for (const auto& [box, confidence, label, track, interpolated] : frame.detections) {
        const std::string common = fmt::format("{},{},{},{},{}", pixels(box.x), pixels(box.y),
                                               length(box.width), length(box.height), score(confidence));
        if (format == Format::csv)
            rows += fmt::format("{},{},{},{},{},{:d}\n", source.index, seconds(source.time), common,
                                csv_text(label), track ? fmt::to_string(*track) : "", interpolated);
        else
            rows += fmt::format("{},{},{},-1,-1,-1\n", source.index + 1, track.value_or(-1), common);
    }
    return rows;
}

}  // namespace framelane::results
