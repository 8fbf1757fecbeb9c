#include "pipeline/labels/box_columns.hpp"

#include <algorithm>
#include <array>

#include "pipeline/base/text.hpp"

namespace framelane::labels {
namespace {

using Synonyms = std::initializer_list<std::string_view>;

/// "BBox Left (px)" becomes "bboxleft".
std::string plain_name(std::string name) {
    std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    name = lowercase(name);
    for (const std::string_view unit : {"px", "pixels"})
        if (name.ends_with(unit)) name.resize(name.size() - unit.size());
    return name;
}

class Header {
public:
    explicit Header(CsvRow names) : names_(std::move(names)) {
        for (std::string& name : names_) name = plain_name(name);
    }

    /// An earlier synonym wins, wherever it stands.
    size_t find(Synonyms synonyms, std::string_view prefix = "") const {
        for (const std::string_view synonym : synonyms) {
            const auto found = std::ranges::find(names_, std::string(prefix).append(synonym));
            if (found != names_.end()) return found - names_.begin();
        }
        return no_column;
    }

    /// A name that says "box" wins, because a plain `x` or `width` may be the world's or the picture's.
    size_t find_of_box(Synonyms synonyms) const {
        for (const std::string_view prefix : {"bb", "bbox", "box", "boundingbox", ""})
            if (const size_t column = find(synonyms, prefix); column != no_column) return column;
        return no_column;
    }

    /// MOT's rows end with an x, y and z in the world, which are not the box's.
    size_t find_position(std::string_view axis) const {
        const size_t x = find({"x"});
        const bool is_world = x != no_column && x > mot_columns(0).score && find({"z"}) == x + 2;
        const size_t column = find_of_box({axis});
        return is_world && column == find({axis}) ? no_column : column;
    }

    bool has(Synonyms synonyms) const { return find(synonyms) != no_column; }

private:
    CsvRow names_;
};

/// All that a header names along one axis.
struct AxisNames {
    size_t start, end, centre, size;
    size_t position;       ///< A plain `x` or `y`, which is the start unless something else is.
    size_t zeroth, first;  ///< `x1` is the end beside `x0`, and otherwise the start.

    /// Two edges come before a size, which beside them is often the picture's.
    AxisColumns choose() const {
        using Kind = AxisColumns::Kind;
        const auto either = [](size_t one, size_t other) { return one != no_column ? one : other; };
        const size_t from = either(start, either(zeroth, first));
        const size_t to = either(end, zeroth != no_column ? first : no_column);
        if (from != no_column && to != no_column) return {from, to, Kind::start_and_end};
        if (from != no_column) return {from, size};
        if (position != no_column && size != no_column) return {position, size};
        if (centre != no_column) return {centre, size, Kind::centre_and_size};
        return to != no_column ? AxisColumns{position, to, Kind::start_and_end} : AxisColumns{position, size};
    }
};

AxisNames horizontal_names(const Header& header) {
    return {
        header.find_of_box({"left", "xmin", "minx", "xtl", "tlx", "xleft", "leftx", "topleftx"}),
        header.find_of_box({"right", "xmax", "maxx", "xbr", "brx", "xright", "rightx", "bottomrightx", "x2"}),
        header.find_of_box({"xcenter", "xcentre", "centerx", "centrex", "cx", "xc"}),
        header.find_of_box({"w", "width"}),
        header.find_position("x"),
        header.find_of_box({"x0"}),
        header.find_of_box({"x1"})};
}

AxisNames vertical_names(const Header& header) {
    return {header.find_of_box({"top", "ymin", "miny", "ytl", "tly", "ytop", "topy", "toplefty"}),
            header.find_of_box(
                {"bottom", "ymax", "maxy", "ybr", "bry", "ybottom", "bottomy", "bottomrighty", "y2"}),
            header.find_of_box({"ycenter", "ycentre", "centery", "centrey", "cy", "yc"}),
            header.find_of_box({"h", "height"}),
            header.find_position("y"),
            header.find_of_box({"y0"}),
            header.find_of_box({"y1"})};
}

/// It goes by names, never by their places, so that a column that is added or moved changes nothing.
Numbering numbering_of(const Header& header, const BoxColumns& columns) {
    if (header.has({"framefrom0"})) return Numbering::from_0;
    if (header.has({"framefrom1"})) return Numbering::from_1;
    const bool has_time = columns.time != no_column;
    const bool has_mark = columns.interpolated != no_column;
    if (has_time && has_mark) return Numbering::from_0;

    const bool has_our_names =
        columns.frame == header.find({"frame"}) && columns.x.first == header.find({"x"}) &&
        columns.x.second == header.find({"width"}) && columns.track == header.find({"track"});
    if (has_our_names && has_mark) return Numbering::from_0;
    if (has_our_names && has_time) return Numbering::ours_with_time;
    if ((has_our_names && columns.track != no_column) || (has_time && columns.time == columns.frame + 1))
        return Numbering::unclear;
    return has_our_names || header.has({"frameidx", "frameindex"}) ? Numbering::maybe_from_0
                                                                   : Numbering::probably_from_1;
}

}  // namespace

std::string_view BoxColumns::missing() const {
    if (frame == no_column) return "the frame ('frame')";
    if (x.first == no_column) return "the left edge ('x', 'left' or 'xmin')";
    if (y.first == no_column) return "the top edge ('y', 'top' or 'ymin')";
    if (x.second == no_column) return "the width ('width', or 'xmax' for the right edge)";
    return y.second == no_column ? "the height ('height', or 'ymax' for the lower edge)" : "";
}

bool BoxColumns::agrees_with_mot(size_t skipped) const {
    const BoxColumns mot = mot_columns(skipped);
    // After the score, MOT has the x and y of the world.
    const auto fits = [&](size_t column, size_t place) { return column == place || column > mot.score; };
    const auto axis_fits = [&](const AxisColumns& axis, const AxisColumns& place) {
        return axis.kind == place.kind && fits(axis.first, place.first) && fits(axis.second, place.second);
    };
    return (frame == no_column || frame == mot.frame) && axis_fits(x, mot.x) && axis_fits(y, mot.y) &&
           fits(track, mot.track) && fits(score, mot.score) && time > mot.score;
}

BoxColumns mot_columns(size_t skipped) {
    return {.frame = skipped,
            .track = skipped + 1,
            .x = {skipped + 2, skipped + 4},
            .y = {skipped + 3, skipped + 5},
            .score = skipped + 6};
}

BoxColumns columns_named(const CsvRow& names) {
    const Header header(names);
    BoxColumns columns{.frame = header.find({"framefrom0", "framefrom1", "frame", "frameid", "framenumber",
                                             "framenum", "frameno", "framenr", "frameidx", "frameindex"}),
                       .track = header.find({"track", "trackid", "trackerid", "trackingid", "objectid",
                                             "objid", "targetid", "personid", "identity", "id"}),
                       .x = horizontal_names(header).choose(),
                       .y = vertical_names(header).choose(),
                       .score = header.find({"score", "conf", "confidence", "confidencescore",
                                             "detectionscore", "probability", "prob"}),
                       .label = header.find({"label"}),
                       .interpolated = header.find({"interpolated"}),
                       .time = header.find({"time"}),
                       .class_name = header.find(
                           {"classname", "categoryname", "labelname", "name", "class", "category", "cls"})};
    columns.numbering = numbering_of(header, columns);
    columns.is_ours = columns.time != no_column && columns.interpolated != no_column;

    // MOT's columns, with some other name for the score.
    const BoxColumns mot = mot_columns(columns.frame);
    const std::array others{columns.label, columns.interpolated, columns.time, columns.class_name,
                            header.find({"classid", "categoryid", "timestamp"})};
    if (columns.score == no_column && columns.frame != no_column && columns.track == mot.track &&
        columns.y.second == mot.y.second && mot.score < names.size() &&
        std::ranges::count(others, mot.score) == 0)
        columns.score = mot.score;

    const std::array known{columns.frame,        columns.track,     columns.x.first,    columns.x.second,
                           columns.y.first,      columns.y.second,  columns.score,      columns.label,
                           columns.interpolated, columns.time,      columns.class_name, header.find({"x"}),
                           header.find({"y"}),   header.find({"z"})};
    for (size_t column = index_columns(names); column < names.size(); ++column)
        if (!names[column].empty() && std::ranges::count(known, column) == 0)
            columns.own_fields[column] = names[column];
    return columns;
}

size_t index_columns(const CsvRow& header) {
    const auto is_index = [](const std::string& field) {
        const std::string name = plain_name(field);
        return trimmed(field).empty() || field == "#" || name.starts_with("unnamed") || name == "index" ||
               name == "level0" || name == "row";
    };
    return std::ranges::find_if_not(header, is_index) - header.begin();
}

bool numbers_the_columns(const CsvRow& header) {
    constexpr size_t fewest = 6;
    const size_t skipped = index_columns(header);
    for (size_t i = skipped; i < header.size(); ++i)
        if (header[i] != std::to_string(i - skipped)) return false;
    return header.size() >= skipped + fewest;
}

}  // namespace framelane::labels
