#include "pipeline/chain/chain_json.hpp"

#include <nlohmann/json.hpp>

#include "pipeline/chain/preset.hpp"

namespace framelane {
namespace {

using Json = nlohmann::ordered_json;

std::string indented(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json value_json(const Param& param, const Value& value) {
    if (param.kind == ParamKind::integer) return static_cast<int64_t>(std::get<double>(value));
    return std::visit([](const auto& held) { return Json(held); }, value);
}

Json param_json(const Param& param) {
    Json entry{{"name", param.name},
               {"type", param.kind_name()},
               {"default", value_json(param, param.default_value)},
               {"help", param.help}};
    if (!param.unit.empty()) entry["unit"] = param.unit;
    if (!param.choices.empty()) entry["choices"] = param.choices;
    if (param.limits.low < param.limits.high) {
        entry["min"] = param.limits.low;
        entry["max"] = param.limits.high;  // Null if unbounded.
    }
    if (param.slider.low < param.slider.high) entry["slider"] = {param.slider.low, param.slider.high};
    if (!param.zero.empty()) entry["zero"] = param.zero;
    return entry;
}

}  // namespace

std::string preset_json(const Chain& chain) {
    Json stages = Json::array();
    for (const StageSettings& stage : chain) {
        Json entry{{"name", stage.type->name}, {"id", stage.id}, {"enabled", stage.enabled}};
        for (size_t i = 0; i < stage.values.size(); ++i)
            entry[std::string(stage.params()[i].name)] = value_json(stage.params()[i], stage.values[i]);
        stages.push_back(entry);
    }
    return indented({{"version", preset_version}, {"stage", stages}});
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
    return indented(stages);
}

}  // namespace framelane
