// The MOT Challenge's text format: a row for each detection, with frames counted from 1.
#include <fmt/format.h>

#include "pipeline/output/results/text_sink.hpp"
#include "pipeline/output/results/value_text.hpp"

namespace framelane {

class MotWriter final : public TextSink {
public:
    using TextSink::TextSink;
    static std::vector<std::string_view> extensions() { return {".txt"}; }

private:
    std::string lines(const Frame& frame) const override {
        std::string rows;
        for (const Detection& detection : frame.detections)
            rows += fmt::format("{},{},{},-1,-1,-1\n", frame.source().index + 1, detection.track.value_or(-1),
                                results::box_and_score_text(detection));
        return rows;
    }
};

template const SinkType& sink_type_of<MotWriter>();

}  // namespace framelane
