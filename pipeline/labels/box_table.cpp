#include "pipeline/labels/box_table.hpp"

#include <fmt/format.h>

#include <array>
#include <tuple>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/labels/box_layout.hpp"
#include "pipeline/labels/own_fields.hpp"

namespace framelane::labels {
namespace {

constexpr std::string_view mot_row = "frame,id,left,top,width,height,score";

/// Riders, static people, lookalikes and reflections are people whom a detector may find or miss.
constexpr std::array<std::string_view, 13> mot16_classes{
    "person", "person",   "car",      "bicycle",  "motorcycle", "vehicle", "person",
    "person", "occluder", "occluder", "occluder", "person",     "crowd"};

class Row {
public:
    Row(const CsvRow& fields, bool is_mot) : fields_(fields), is_mot_(is_mot) {}

    bool has(size_t column) const { return column < fields_.size() && !fields_[column].empty(); }

    /// R and pandas have words for a gap.
    bool has_value(size_t column) const {
        if (!has(column)) return false;
        const std::string word = lowercase(fields_[column]);
        return word != "na" && word != "nan" && word != "none" && word != "null" && word != "<na>";
    }

    double number(size_t column, std::string_view name) const {
        if (!has(column))
            throw Error(is_mot_ ? fmt::format("the {} is missing; a MOT row is {}", name, mot_row)
                                : fmt::format("the {} is missing", name));
        const auto value = field_number(fields_[column]);
        if (!value) throw Error(fmt::format("the {} must be a number, got '{:.40}'", name, fields_[column]));
        return *value;
    }

    bool flag(size_t column) const {
        const std::string word = has_value(column) ? lowercase(fields_[column]) : "false";
        return word == "true" || (word != "false" && number(column, "mark of interpolation") != 0);
    }

    /// The start and the size.
    std::pair<double, double> span(const AxisColumns& axis, std::string_view start,
                                   std::string_view size) const {
        const double first = number(axis.first, start);
        const double second = number(axis.second, size);
        if (axis.kind == AxisColumns::Kind::start_and_end) return {first, second - first};
        return {axis.kind == AxisColumns::Kind::centre_and_size ? first - second / 2 : first, second};
    }

    Detection detection(const BoxColumns& columns) const {
        Detection found;
        std::tie(found.box.x, found.box.width) = span(columns.x, "left edge", "width");
        std::tie(found.box.y, found.box.height) = span(columns.y, "top edge", "height");
        found.score = has(columns.score) ? number(columns.score, "score") : 1;
        if (has_value(columns.track) && number(columns.track, "id") >= 0)
            found.track = whole_number(number(columns.track, "id"), "id", 0);
        if (has(columns.label))
            found.label = without_formula_guard(fields_[columns.label]);
        else if (has(columns.class_name) && !field_number(fields_[columns.class_name]))
            found.label = fields_[columns.class_name];
        found.interpolated = flag(columns.interpolated);
        nlohmann::json own;
        for (const auto& [column, name] : columns.own_fields)
            if (has(column)) own[name] = value_of_cell(fields_[column]);
        if (!own.is_null()) found.own_fields = own_fields_in(own);
        return found;
    }

    /// In MOT16's labels a class and a visibility follow the score. MOT15's have three coordinates there.
    void apply(const MotMarks& marks, size_t score_column, Detection& label) const {
        if (fields_.size() <= score_column + 2 || has(score_column + 3)) return;
        // Labels have a flag there. A tracker has a real score, and then numbers its classes in its own way.
        if (marks.class_names.empty() && label.score != 0 && label.score != 1) return;
        const double kind = field_number(fields_[score_column + 1]).value_or(0);
        const double visibility =
            has(score_column + 2) ? field_number(fields_[score_column + 2]).value_or(2) : 1;
        if (kind < 1 || kind > INT_MAX || kind != std::floor(kind) || visibility > 1) return;
        const auto index = static_cast<size_t>(kind) - 1;
        if (index < marks.class_names.size()) {
            label.label = marks.class_names[index];
        } else if (marks.class_names.empty() && index < mot16_classes.size()) {
            label.label = mot16_classes[index];
            if (index > 0 && label.label == "person") label.score = 0;
        } else {
            label.label = fmt::format("{}", kind);
        }
        if (visibility >= 0 && visibility < marks.least_visibility) label.score = 0;
    }

private:
    const CsvRow& fields_;
    bool is_mot_;
};

class TableReader {
public:
    TableReader(std::string_view text, const std::string& file_name, const std::optional<MotMarks>& marks)
        : name_(file_name), marks_(marks), reader_(text), layout_(read_layout(reader_)) {}

    BoxFile read() {
        const std::string& fault = layout_.header_fault;
        if (layout_.is_refused) throw Error(at_line(layout_.header_line, fault));
        try {
            read_rows();
        } catch (const Error& error) {
            if (fault.empty()) throw Error(at_line(line_, error.what()));
            throw Error(at_line(layout_.header_line, fmt::format("{}, and line {} is no MOT row: {}", fault,
                                                                 line_, error.what())));
        }
        if (!fault.empty())
            file_.warnings.push_back(at_line(
                layout_.header_line, fmt::format("{}, so the rows are read as MOT: {}", fault, mot_row)));
        if (layout_.header_line == 0 && rows_ > 0 && shifted_rows_ == rows_)
            file_.warnings.push_back(
                fmt::format("{}: the first column seems to number the rows, but is read as MOT's {}; remove "
                            "it, or add a header",
                            name_, mot_row));

        const int64_t first = first_frame();
        file_.is_ours = layout_.columns.is_ours;
        for (auto& [number, boxes] : by_number_) file_.frames.emplace(number - first, std::move(boxes));
        return std::move(file_);
    }

private:
    std::string at_line(int64_t line, std::string_view text) const {
        return fmt::format("{}:{}: {}", name_, line, text);
    }

    void read_rows() {
        while (!reader_.at_end()) {
            line_ = reader_.line_number();
            if (holds_no_row(reader_.line())) {
                reader_.skip_line();
                continue;
            }
            const std::optional<CsvRow> fields = reader_.take_row(layout_.separator);
            if (!fields) throw Error("a quote is never closed");
            if (!std::ranges::all_of(*fields, &std::string::empty)) read_row(*fields);
        }
    }

    void read_row(const CsvRow& fields) {
        const BoxColumns& columns = layout_.columns;
        const Row row(fields, layout_.named_columns == 0);
        const int64_t number = whole_number(row.number(columns.frame, "frame"), "frame",
                                            columns.numbering == Numbering::from_1 ? 1 : 0);
        Detection found = row.detection(columns);
        if (marks_ && (layout_.named_columns == 0 || columns.class_name == columns.score + 1) &&
            columns.score != no_column && found.label.empty())
            row.apply(*marks_, columns.score, found);
        if (number == 1 && row.has(columns.time))
            frame_1_is_at_time_0_ = field_number(fields[columns.time]) == 0.0;

        // A row number before a MOT row makes one column too many, and puts the id in the left edge's place.
        constexpr size_t mot_width = 10;
        if (++rows_ == number && (row.has(mot_width) || (found.box.x == -1 && found.track))) ++shifted_rows_;
        if (layout_.named_columns > 0 && row.has(layout_.named_columns) &&
            !std::exchange(has_long_row_, true))
            file_.warnings.push_back(at_line(
                line_,
                "this row has more columns than the header, so its values may be under the wrong names"));
        add_box(by_number_[number], std::move(found));
    }

    int64_t first_frame() {
        const Numbering numbering = layout_.columns.numbering;
        if (by_number_.empty() || by_number_.contains(0) || numbering == Numbering::from_0) return 0;
        if (numbering == Numbering::ours_with_time) return frame_1_is_at_time_0_ ? 1 : 0;
        if (numbering == Numbering::maybe_from_0 || numbering == Numbering::unclear)
            (numbering == Numbering::unclear ? file_.warnings : file_.notes)
                .push_back(name_ +
                           ": frames are taken to count from 1; to settle it, name that column "
                           "frame_from_0 or frame_from_1");
        return 1;
    }

    const std::string& name_;
    const std::optional<MotMarks>& marks_;
    CsvReader reader_;
    BoxLayout layout_;
    BoxFile file_;
    std::map<int64_t, std::vector<Detection>> by_number_;
    int64_t line_ = 0, rows_ = 0, shifted_rows_ = 0;
    bool frame_1_is_at_time_0_ = false, has_long_row_ = false;
};

}  // namespace

BoxFile parse_box_table(std::string_view text, const std::string& file_name,
                        const std::optional<MotMarks>& marks) {
    return TableReader(text, file_name, marks).read();
}

int64_t whole_number(double number, std::string_view name, double least) {
    constexpr double largest = 1e15;
    if (number != std::floor(number) || number < least || number > largest)
        throw Error(fmt::format("the {} must be a whole number from {} on, got {}", name, least, number));
    return static_cast<int64_t>(number);
}

void add_box(std::vector<Detection>& frame, Detection found) {
    constexpr double farthest_edge = 1e6;
    const Box& box = found.box;
    if (box.width <= 0 || box.height <= 0) throw Error("a box needs a width and height above 0");
    if (std::max({std::abs(box.x), std::abs(box.y), box.width, box.height}) > farthest_edge)
        throw Error("this box lies beyond any picture");
    if (found.track && std::ranges::count(frame, found.track, &Detection::track) > 0)
        throw Error(fmt::format("the id {} appears twice in this frame; -1 stands for no id", *found.track));
    frame.push_back(std::move(found));
}

}  // namespace framelane::labels
