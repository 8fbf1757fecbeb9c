#include "pipeline/results/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/results/json_text.hpp"
#include "pipeline/text.hpp"

namespace framelane::results {
namespace {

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
std::string score(double value) {
    return decimal(value, 4);
}
std::string seconds(double value) {
    return decimal(value, 6);
}

std::string json_value(bool value) {
    return value ? "true" : "false";
}
std::string json_value(int64_t value) {
    return fmt::to_string(value);
}
std::string json_value(double value) {
    return decimal(value, 6);
}

template <class T>
std::string json_value(const std::vector<T>& values) {
    std::string text = "[";
    for (const T& value : values) (text += text.size() > 1 ? "," : "") += json_value(value);
    return text + "]";
}

std::string json_line(const Frame& frame) {
    const SourceFrame& source = frame.source();
    std::string line = fmt::format(R"({{"frame":{},"time":{},"width":{},"height":{})", source.index,
                                   seconds(source.time), source.size.width, source.size.height);
    for (const Report& report : frame.reports) {
        line += "," + json_string(report.stage_id) + ":";
        char separator = '{';
        for (const Field& field : report.fields)
            line += fmt::format(R"({}"{}":{})", std::exchange(separator, ','), field.name,
                                std::visit([](const auto& value) { return json_value(value); }, field.value));
        line += '}';
    }
    line += R"(,"detections":[)";
    const char* separator = "";
    for (const auto& [box, confidence, label] : frame.detections)
        line += fmt::format(R"({}{{"x":{},"y":{},"width":{},"height":{},"score":{},"label":{}}})",
                            std::exchange(separator, ","), pixels(box.x), pixels(box.y), pixels(box.width),
                            pixels(box.height), score(confidence), json_string(label));
    return line + "]}\n";
}

/// A leading apostrophe keeps a spreadsheet from running text as a formula.
std::string csv_text(const std::string& text) {
    std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text;
    if (field.find_first_of(",;\"\r\n") == std::string::npos) return field;
    std::string quoted = "\"";
    for (const char letter : field) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

}  // namespace

Format format_of(const std::filesystem::path& path) {
    constexpr std::array<std::string_view, 3> extensions{".jsonl", ".csv", ".txt"};
    const std::string extension = path == "-" ? ".jsonl" : lowercase(path.extension().string());
    const auto* found = std::ranges::find(extensions, extension);
    if (found == extensions.end())
        throw UsageError(path.string() + ": " + unknown_name("results format", extension, extensions));
    return static_cast<Format>(found - extensions.begin());
}

std::string header(Format format) {
    return format == Format::csv ? "frame,time,x,y,width,height,score,label\n" : "";
}

std::string lines(Format format, const Frame& frame) {
    if (format == Format::json_lines) return json_line(frame);
    const SourceFrame& source = frame.source();
    std::string rows;
    for (const auto& [box, confidence, label] : frame.detections) {
        const std::string common = fmt::format("{},{},{},{},{}", pixels(box.x), pixels(box.y),
                                               pixels(box.width), pixels(box.height), score(confidence));
        if (format == Format::csv)
            rows += fmt::format("{},{},{},{}\n", source.index, seconds(source.time), common, csv_text(label));
        else
            rows += fmt::format("{},-1,{},-1,-1,-1\n", source.index + 1, common);
    }
    return rows;
}

}  // namespace framelane::results
