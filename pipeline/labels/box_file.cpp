#include "pipeline/labels/box_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/box_fit.hpp"
#include "pipeline/labels/box_layout.hpp"
#include "pipeline/labels/box_table.hpp"
#include "pipeline/labels/dataset.hpp"
#include "pipeline/labels/own_fields.hpp"

namespace framelane::labels {
namespace {

constexpr int max_depth = 16;

nlohmann::json parse_shallow(std::string_view line) {
    return nlohmann::json::parse(line, [](int depth, auto /*event*/, auto& /*value*/) {
        if (depth > max_depth) throw Error(fmt::format("nested deeper than the limit of {}", max_depth));
        return true;
    });
}

/// Returns the frame's number.
int64_t read_json_line(std::string_view line, BoxFile& file) {
    try {
        const nlohmann::json root = parse_shallow(line);
        int64_t frame = whole_number(root.at("frame"), "frame", 0);
        file.is_ours = root.contains("time") && root.contains("width") && root.contains("height");
        if (root.contains("file") && root["file"].is_string()) {
            const Still still{root["file"], {root.value("width", 0), root.value("height", 0)}};
            // Results of single stills that were joined into one file all have frame 0.
            if (const auto taken = file.stills.find(frame);
                taken != file.stills.end() && taken->second.file != still.file)
                frame = file.stills.rbegin()->first + 1;
            file.stills[frame] = still;
        }
        for (const auto& entry : root.at("detections")) {
            Detection found{{entry.at("x"), entry.at("y"), entry.at("width"), entry.at("height")},
                            entry.value("score", 1.0),
                            entry.value("label", "")};
            if (entry.contains("track") && !entry["track"].is_null())
                found.track = whole_number(entry["track"], "track", 0);
            found.interpolated = entry.value("interpolated", false);
            found.own_fields = own_fields_in(entry);
            if (!file.is_ours) found.label = std::string(trimmed(found.label));
            add_box(file.frames[frame], std::move(found));
        }
        return frame;
    } catch (const nlohmann::json::exception& error) {
        const std::string_view reason = error.what();
        throw Error(fmt::format("not a line of results, which is one whole JSON object for a frame: {}",
                                reason.substr(reason.find("] ") + 2, 160)));
    }
}

BoxFile parse_json_lines(CsvReader lines, const std::string& file_name) {
    BoxFile file;
    int64_t last = 0;
    bool lists_empty_frames = false;
    for (; !lines.at_end(); lines.skip_line()) {
        if (holds_no_row(lines.line())) continue;
        try {
            const int64_t frame = read_json_line(lines.line(), file);
            last = std::max(last, frame);
            lists_empty_frames |= !file.frames.contains(frame);
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", file_name, lines.line_number(), error.what()));
        }
    }
    if (lists_empty_frames) file.last_listed_frame = last;
    return file;
}

bool is_json_row(std::string_view line) {
    return line.starts_with("{\"") && !line.starts_with("{\"\"");  // CSV doubles its quotes.
}

/// The lines of one kind, with the others left empty so that their numbers stay.
std::string lines_that_are(bool json, std::string_view text) {
    std::string kept;
    for (CsvReader lines(text); !lines.at_end(); lines.skip_line())
        kept.append(is_json_row(lines.line()) == json ? lines.line() : "").push_back('\n');
    return kept;
}

/// Whether rows of a table and JSON Lines have been put into one file.
bool is_mixed(std::string_view text) {
    bool has_json = false, has_rows = false;
    for (CsvReader lines(text); !lines.at_end(); lines.skip_line()) {
        const std::string_view line = lines.line();
        has_json |= is_json_row(line);
        has_rows |= !line.empty() && std::isdigit(static_cast<unsigned char>(line.front())) != 0;
    }
    return has_json && has_rows;
}

BoxFile parse_mixed(std::string_view text, const std::string& file_name) {
    BoxFile file = parse_box_table(lines_that_are(false, text), file_name);
    const std::string json = lines_that_are(true, text);
    for (const auto& [frame, boxes] : parse_json_lines(CsvReader(json), file_name).frames)
        std::ranges::copy(boxes, std::back_inserter(file.frames[frame]));
    return file;
}

}  // namespace

const std::vector<Detection>& BoxFile::at(int64_t frame) const {
    static const std::vector<Detection> none;
    const auto found = frames.find(frame);
    return found == frames.end() ? none : found->second;
}

void BoxFile::tell_assumptions(const Log& log) const {
    std::ranges::for_each(warnings, log.warn);
    std::ranges::for_each(notes, log.note);
}

BoxFile parse_box_file(std::string_view text, const std::string& file_name,
                       const std::optional<MotMarks>& marks) {
    if (is_mixed(text)) return parse_mixed(text, file_name);
    CsvReader lines(text);
    while (!lines.at_end() && holds_no_row(lines.line())) lines.skip_line();
    const std::string_view first = trimmed(lines.line());
    if (first.starts_with('<'))
        throw Error(file_name +
                    ": this is XML, such as CVAT's own export, which is not read as boxes of a video; export "
                    "them as MOT 1.1");
    const bool is_json = first.starts_with('{') || first.starts_with("[{") || first == "[";
    return is_json ? parse_json_lines(lines, file_name) : parse_box_table(text, file_name, marks);
}

BoxFile read_box_file(const std::filesystem::path& path) {
    return parse_box_file(read_text_file(path, max_box_file_bytes), path.string(), mot_marks_for(path, 0));
}

BoxFile read_boxes(const std::filesystem::path& path, const Log& log, const std::optional<MotMarks>& marks) {
    BoxFile file = parse_box_file(read_text_file(path, max_box_file_bytes), path.string(), marks);
    file.tell_assumptions(log);
    for (const std::string& fault : {doubt_of_length(file, 0), misfit_of_places(file, std::nullopt)})
        if (!fault.empty()) log.warn(path.string() + ": " + fault);
    return file;
}

}  // namespace framelane::labels
