#include "pipeline/results/box_file.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "kernels/error.hpp"
#include "pipeline/text.hpp"

namespace framelane::results {
namespace {

constexpr size_t max_box_file_bytes = size_t{1} << 30, absent = std::string_view::npos;
constexpr double farthest_edge = 1e6, largest_count = 1e15;

/// Where each field stands in a row. Without a header that says otherwise, as in MOT.
struct Columns {
    size_t frame = 0, track = 1, x = 2, y = 3, width = 4, height = 5, score = 6;
    size_t label = absent, interpolated = absent;
    bool has_corners = false;  ///< `width` and `height` hold the right and bottom edge.
    int first_frame = 1;
};

char separator_of(std::string_view line) {
    for (const char candidate : {';', '\t', ','})
        if (line.find(candidate) != absent) return candidate;
    return ' ';
}

std::vector<std::string> split_fields(std::string_view line, char separator) {
    std::vector<std::string> fields(1);
    bool quoted = false;
    for (size_t i = 0; i < line.size(); ++i) {
        if (quoted && line.substr(i).starts_with("\"\""))
            fields.back() += line[++i];
        else if (line[i] == '"')
            quoted = !quoted;
        else if (line[i] != separator || quoted)
            fields.back() += line[i];
        else if (separator != ' ' || !fields.back().empty())
            fields.emplace_back();
    }
    return fields;
}

/// Spreadsheets in many countries write a comma for the point.
std::optional<double> field_number(std::string field) {
    std::ranges::replace(field, ',', '.');
    return parse_number(field);
}

Columns columns_named(std::vector<std::string> names) {
    for (std::string& name : names) {
        std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
        name = lowercase(name);
    }
    const auto first_of = [&](std::initializer_list<std::string_view> wanted) {
        const auto found = std::ranges::find_first_of(names, wanted);
        return found == names.end() ? absent : static_cast<size_t>(found - names.begin());
    };
    Columns columns{.frame = first_of({"frame", "frameid", "framenumber"}),
                    .track = first_of({"id", "track", "trackid", "objectid"}),
                    .x = first_of({"x", "left", "bbleft", "xmin", "x1"}),
                    .y = first_of({"y", "top", "bbtop", "ymin", "y1"}),
                    .width = first_of({"width", "w", "bbwidth"}),
                    .height = first_of({"height", "h", "bbheight"}),
                    .score = first_of({"score", "conf", "confidence"}),
                    .label = first_of({"label"}),
                    .interpolated = first_of({"interpolated"})};
    columns.has_corners = columns.width == absent;
    if (columns.has_corners)
        columns.width = first_of({"right", "xmax", "x2"}),
        columns.height = first_of({"bottom", "ymax", "y2"});
    if (std::max({columns.frame, columns.x, columns.y, columns.width, columns.height}) == absent) return {};
    if (columns.score == absent && names.size() > 6 && columns.track == 1 && columns.height == 5)
        columns.score = 6;
    // Our own results, also with their columns moved.
    if (const size_t time = first_of({"time"});
        time == 1 || (time != absent && columns.interpolated != absent))
        columns.first_frame = 0;
    return columns;
}

int64_t whole(double number, std::string_view name, double least) {
    if (number != std::floor(number) || number < least || number > largest_count)
        throw Error(fmt::format("the {} must be a whole number from {} on, got {}", name, least, number));
    return static_cast<int64_t>(number);
}

class BoxReader {
public:
    void read_line(std::string_view line) {
        if (line.starts_with('{')) return read_json(line);
        if (lowercase(line.substr(0, 4)) == "sep=") return;  // A spreadsheet's hint.
        const std::vector<std::string> fields =
            split_fields(line, separator_ != 0 ? separator_ : separator_of(line));
        if (separator_ == 0) {
            separator_ = separator_of(line);
            const auto is_number = [](const std::string& field) { return field_number(field).has_value(); };
            if (fields.size() >= 5 && std::ranges::none_of(fields, is_number)) {
                columns_ = columns_named(fields);
                return;
            }
        }
        if (std::ranges::any_of(fields, [](const std::string& field) { return !trimmed(field).empty(); }))
            read_row(fields);
    }

    BoxFile file;

private:
    void read_row(const std::vector<std::string>& fields) {
        const auto has = [&](size_t column) {
            return column < fields.size() && !trimmed(fields[column]).empty();
        };
        const auto number = [&](size_t column, std::string_view name) {
            if (!has(column))
                throw Error(fmt::format(
                    "the {} is missing; a MOT row is frame,id,left,top,width,height,score", name));
            const auto value = field_number(fields[column]);
            if (!value)
                throw Error(fmt::format("the {} must be a number, got '{:.40}'", name, fields[column]));
            return *value;
        };
        const int64_t frame = whole(number(columns_.frame, "frame"), "frame", columns_.first_frame);
        Detection found{{number(columns_.x, "left edge"), number(columns_.y, "top edge"),
                         number(columns_.width, "width"), number(columns_.height, "height")},
                        has(columns_.score) ? number(columns_.score, "score") : 1};
        if (columns_.has_corners) found.box.width -= found.box.x, found.box.height -= found.box.y;
        if (has(columns_.track) && number(columns_.track, "id") >= 0)
            found.track = whole(number(columns_.track, "id"), "id", 0);
        if (has(columns_.label)) found.label = trimmed(fields[columns_.label]);
        if (found.label.starts_with('\'') && found.label.find_first_of("=+-@") == 1) found.label.erase(0, 1);
        found.interpolated = has(columns_.interpolated) && number(columns_.interpolated, "mark") != 0;
        add(frame - columns_.first_frame, std::move(found));
    }

    void read_json(std::string_view line) {
        check_nesting(line, "this line");
        try {
            const auto root = nlohmann::json::parse(line);
            const int64_t frame = whole(root.at("frame"), "frame", 0);
            for (const auto& entry : root.at("detections")) {
                Detection found{{entry.at("x"), entry.at("y"), entry.at("width"), entry.at("height")},
                                entry.value("score", 1.0),
                                entry.value("label", "")};
                if (entry.contains("track")) found.track = whole(entry["track"], "track", 0);
                found.interpolated = entry.value("interpolated", false);
                add(frame, std::move(found));
            }
        } catch (const nlohmann::json::exception& error) {
            const std::string_view reason = error.what();
            throw Error(fmt::format("not a line of results: {}", reason.substr(reason.find("] ") + 2, 160)));
        }
    }

    void add(int64_t frame, Detection found) {
        const Box& box = found.box;
        if (box.width <= 0 || box.height <= 0) throw Error("a box needs a width and height above 0");
        if (std::max({std::abs(box.x), std::abs(box.y), box.width, box.height}) > farthest_edge)
            throw Error("this box lies beyond any picture");
        std::vector<Detection>& boxes = file.frames[frame];
        if (found.track && std::ranges::count(boxes, found.track, &Detection::track) > 0)
            throw Error(
                fmt::format("the id {} appears twice in this frame; -1 stands for no id", *found.track));
        boxes.push_back(std::move(found));
    }

    char separator_ = 0;
    Columns columns_;
};

}  // namespace

const std::vector<Detection>& BoxFile::at(int64_t frame) const {
    static const std::vector<Detection> none;
    const auto found = frames.find(frame);
    return found == frames.end() ? none : found->second;
}

BoxFile parse_box_file(std::string_view text, const std::string& file_name) {
    BoxReader reader;
    for (int64_t number = 1; !text.empty(); ++number) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        const std::string_view line = trimmed(text.substr(0, end));
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        try {
            if (!line.empty() && !line.starts_with('#')) reader.read_line(line);
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", file_name, number, error.what()));
        }
    }
    return std::move(reader.file);
}

BoxFile read_box_file(const std::filesystem::path& path) {
    return parse_box_file(read_text_file(path, max_box_file_bytes), path.string());
}

}  // namespace framelane::results
