// CSV for spreadsheets: a row for each detection.
#include <fmt/format.h>

#include "pipeline/base/csv.hpp"
#include "pipeline/labels/box_columns.hpp"
#include "pipeline/output/results/text_sink.hpp"
#include "pipeline/output/results/value_text.hpp"

namespace framelane {

class CsvWriter final : public TextSink {
public:
    using TextSink::TextSink;
    static std::vector<std::string_view> extensions() { return {".csv"}; }

private:
    std::string header() const override { return std::string(labels::own_csv_header) + "\n"; }

    std::string lines(const Frame& frame) const override {
        std::string rows;
        for (const Detection& detection : frame.detections)
            rows += fmt::format(
                "{},{},{},{},{},{:d}\n", frame.source().index, results::time_text(frame.source().time),
                results::box_and_score_text(detection), csv_text(detection.label),
                detection.track ? fmt::to_string(*detection.track) : "", detection.interpolated);
        return rows;
    }
};

template const SinkType& sink_type_of<CsvWriter>();

}  // namespace framelane
