// JSON Lines: an object for each frame, with every report and detection.
#include "pipeline/output/results/json_lines_writer.hpp"

#include <fmt/format.h>

#include "pipeline/base/json_text.hpp"
#include "pipeline/output/results/text_sink.hpp"
#include "pipeline/output/results/value_text.hpp"

namespace framelane {
namespace {

std::string fields_of(const Box& box) {
    using namespace results;
    return fmt::format(R"("x":{},"y":{},"width":{},"height":{})", position_text(box.x), position_text(box.y),
                       length_text(box.width), length_text(box.height));
}

std::string object_for(const Detection& detection) {
    std::string text = fmt::format(R"({{{},"score":{},"label":{})", fields_of(detection.box),
                                   results::score_text(detection.score), json_string(detection.label));
    if (detection.track) text += fmt::format(R"(,"track":{})", *detection.track);
    if (detection.interpolated) text += R"(,"interpolated":true)";
    if (!detection.own_fields.empty()) text += "," + detection.own_fields;
    return text + (detection.is_kept ? R"(,"kept":true})" : "}");
}

std::string object_for(const Cover& cover) {
    std::string text =
        fmt::format(R"({{{},"shape":"{}")", fields_of(cover.extent()), cover.is_ellipse ? "ellipse" : "box");
    if (!cover.cause) return text + "}";
    text += fmt::format(R"(,"frame":{},"label":{})", cover.cause->frame, json_string(cover.cause->label));
    return text + (cover.cause->track ? fmt::format(R"(,"track":{}}})", *cover.cause->track) : "}");
}

template <class T>
std::string array_for(const std::vector<T>& all) {
    std::string text = "[";
    for (const T& one : all) {
        if (text.size() > 1) text += ',';
        text += object_for(one);
    }
    return text + "]";
}

}  // namespace

std::string json_line(const Frame& frame) {
    const SourceFrame& source = frame.source();
    std::string line = fmt::format(R"({{"frame":{},"time":{},"width":{},"height":{})", source.index,
                                   results::time_text(source.time), source.size.width, source.size.height);
    // A stage could have one of these ids before the fields were added.
    const auto is_free = [&](std::string_view name) {
        return std::ranges::count(frame.reports, name, &Report::stage_id) == 0;
    };
    if (!source.file.empty() && is_free("file")) line += R"(,"file":)" + json_string(source.file);
    if (source.clock && is_free("clock")) line += fmt::format(R"(,"clock":"{}")", iso_text(*source.clock));
    for (const Report& report : frame.reports)
        line += "," + json_string(report.stage_id) + ":" + results::json_object(report.fields);
    if (frame.lists_covers && is_free("covers")) line += R"(,"covers":)" + array_for(frame.covers);
    return line + R"(,"detections":)" + array_for(frame.detections) + "}\n";
}

class JsonLinesWriter final : public TextSink {
public:
    using TextSink::TextSink;
    static std::vector<std::string_view> extensions() { return {".jsonl"}; }

private:
    bool holds_own_fields() const override { return true; }
    std::string lines(const Frame& frame) const override { return json_line(frame); }
};

template const SinkType& sink_type_of<JsonLinesWriter>();

}  // namespace framelane
