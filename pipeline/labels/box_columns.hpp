// What the names in a box file's header mean. docs/formats.md lists them.
#pragma once

#include <map>
#include "pipeline/base/csv.hpp"

namespace framelane::labels {

/// The first line of the CSV that Framelane writes.
constexpr std::string_view own_csv_header = "frame,time,x,y,width,height,score,label,track,interpolated";

constexpr size_t no_column = SIZE_MAX;

/// How a row gives a box along one axis.
struct AxisColumns {
    enum class Kind : uint8_t { start_and_size, start_and_end, centre_and_size };

    size_t first = no_column, second = no_column;
    Kind kind = Kind::start_and_size;

    bool operator==(const AxisColumns&) const = default;
};

/// What a header tells of the number of the first frame.
enum class Numbering : uint8_t {
    from_0,
    from_1,
    ours_with_time,   ///< From 0 as in our own CSV, unless the times show otherwise.
    probably_from_1,  ///< As in MOT, unless a row has frame 0.
    maybe_from_0,     ///< The same, but the names are also usual in files that count from 0.
    unclear,          ///< The same, but it may well be our own CSV with columns dropped or renamed.
};

/// Where each field stands in a row.
struct BoxColumns {
    size_t frame = no_column, track = no_column;
    AxisColumns x, y;
    size_t score = no_column, label = no_column, interpolated = no_column, time = no_column;
    /// Like `label`, but other tools put either a name or a mere number there.
    size_t class_name = no_column;
    std::map<size_t, std::string> own_fields;  ///< The columns that mean nothing to us, with their names.
    bool is_ours = false;                      ///< They are those of our own CSV.
    Numbering numbering = Numbering::from_1;

    /// The first of those that every row needs, such as "the frame (frame, frame_id ...)"; empty if none.
    std::string_view missing() const;
    /// Whether no name that is known stands where a MOT row, after `skipped` columns, has something else.
    bool agrees_with_mot(size_t skipped) const;
};

/// A MOT row, after `skipped` columns.
BoxColumns mot_columns(size_t skipped);

BoxColumns columns_named(const CsvRow& header);

/// How many of the first columns only number the rows, as those that pandas and R add.
size_t index_columns(const CsvRow& header);

/// Whether it is the header 0, 1, 2... that pandas gives to columns without names.
bool numbers_the_columns(const CsvRow& header);

}  // namespace framelane::labels
