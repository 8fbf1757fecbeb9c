#include "pipeline/output/results/summary.hpp"

#include <nlohmann/json.hpp>

#include "pipeline/chain/chain_json.hpp"
#include "pipeline/output/results/value_text.hpp"
#include "pipeline/review/edits_file.hpp"

namespace framelane::results {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value) {
    return std::round(value * 1e4) / 1e4;
}

}  // namespace

std::string summary_json(const Summary& summary) {
    Json times = Json::object();
    for (const auto& [id, milliseconds] : summary.median_times) times[id] = rounded(milliseconds);
    Json json{{"input", summary.input},
              {"complete", summary.complete},
              {"backend", summary.backend},
              {"device", summary.device},
              {"decoder", summary.decoder},
              {"decoders", summary.decoders},
              {"frames", summary.frames},
              {"dropped", summary.dropped},
              {"seconds", rounded(summary.seconds)},
              {"fps", rounded(summary.frames_per_second())},
              {"stage_ms", times},
              {"detections", summary.detections},
              {"preset", Json::parse(preset_json(summary.chain))}};
    if (const auto& latency = summary.latency)
        json["latency_ms"] = {{"median", rounded(latency->first)}, {"p99", rounded(latency->second)}};
    for (const Report& report : summary.totals) {
        if (json.contains(report.stage_id)) continue;
        for (const Field& field : report.fields)
            json[report.stage_id][std::string(field.name)] = Json::parse(json_value(field));
    }
    // A stage could have one of these ids before the fields were added, and `emplace` leaves it its totals.
    if (!summary.inference.empty() && !json.contains("inference"))
        for (const auto& [id, inference] : summary.inference)
            json["inference"][id] = inference == Inference::builtin ? "builtin" : "onnxruntime";
    if (summary.damaged) json.emplace("damaged", true);
    if (!summary.warnings.empty()) json.emplace("warnings", summary.warnings);
    if (!summary.undelivered.empty()) json.emplace("undelivered", summary.undelivered);
    if (!summary.input_sha256.empty()) json.emplace("input_sha256", summary.input_sha256);
    if (summary.edits) json.emplace("edits", Json::parse(review::edits_json(*summary.edits)));
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace framelane::results
