#include "pipeline/output/results/summary.hpp"

#include <nlohmann/json.hpp>

#include "pipeline/chain/preset.hpp"

namespace framelane::results {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json value_json(const Param& param, const Value& value) {
    if (param.kind == ParamKind::integer) return static_cast<int64_t>(std::get<double>(value));
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Json preset_json(const Chain& chain) {
    Json stages = Json::array();
    for (const StageSettings& stage : chain) {
        Json entry{{"name", stage.type->name}, {"id", stage.id}, {"enabled", stage.enabled}};
        for (size_t i = 0; i < stage.values.size(); ++i)
            entry[std::string(stage.type->params[i].name)] =
                value_json(stage.type->params[i], stage.values[i]);
        stages.push_back(entry);
    }
    return {{"version", preset_version}, {"stage", stages}};
}

Json param_json(const Param& param) {
    Json entry{{"name", param.name},
               {"type", param.kind_name()},
               {"default", value_json(param, param.default_value)},
               {"help", param.help}};
    if (!param.unit.empty()) entry["unit"] = param.unit;
    if (!param.choices.empty()) entry["choices"] = param.choices;
    if (param.limits.low < param.limits.high)
        entry["min"] = param.limits.low, entry["max"] = param.limits.high;  // Null if unbounded.
    return entry;
}

double rounded(double value) {
    return std::round(value * 1e4) / 1e4;
}

}  // namespace

std::string json_string(const std::string& text) {
    return dump(text, -1);
}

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
              {"preset", preset_json(summary.chain)}};
    if (const auto& latency = summary.latency)
        json["latency_ms"] = {{"median", rounded(latency->first)}, {"p99", rounded(latency->second)}};
    for (const Report& report : summary.totals) {
        if (json.contains(report.stage_id)) continue;
        for (const Field& field : report.fields)
            json[report.stage_id][std::string(field.name)] = std::get<int64_t>(field.value);
    }
    // A stage could have one of these ids before the fields were added, and `emplace` leaves it its totals.
    if (summary.damaged) json.emplace("damaged", true);
    if (!summary.warnings.empty()) json.emplace("warnings", summary.warnings);
    return dump(json, 2) + "\n";
}

std::string stage_types_json(std::span<const StageType* const> types) {
    Json stages = Json::array();
    for (const StageType* type : types) {
        Json params = Json::array();
        for (const Param& param : type->params) params.push_back(param_json(param));
        stages.push_back({{"name", type->name},
                          {"group", type->group},
                          {"help", type->help},
                          {"reports", type->reports},
                          {"parameters", params}});
    }
    return dump(stages, 2) + "\n";
}

}  // namespace framelane::results
