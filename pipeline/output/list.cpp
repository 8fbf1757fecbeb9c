#include <array>

#include "pipeline/output/sink.hpp"

namespace framelane {

template <class... Writers>
struct SinkList {
    static auto types() { return std::array{&sink_type_of<Writers>()...}; }
};

// clang-format off
using AllSinks = SinkList<
    class VideoWriter,
    class PlaylistWriter,
    class StreamWriter,
    class StillWriter,
    class ClipWriter,
    class SnapshotWriter,
    class JsonLinesWriter,
    class CsvWriter,
    class MotWriter,
    class EventWriter,
    class DatabaseWriter,
    class MqttWriter,
    class WebHookWriter,
    class TotalsWriter,
    class ReportWriter>;
// clang-format on

std::span<const SinkType* const> sink_types() {
    static const auto types = AllSinks::types();
    return types;
}

}  // namespace framelane
