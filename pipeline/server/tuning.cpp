#include "pipeline/server/tuning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernels/error.hpp"

namespace framelane::server {
namespace {

/// Whatever its other values are, it neither changes the picture nor takes a detection away.
bool only_counts(const StageSettings& stage, std::string_view param) {
    if (stage.type->shape == Shape::line) return true;
    return stage.type->shape == Shape::polygon && param != "keep" &&
           stage.value_of("keep") == Value(std::string("all"));
}

std::string scalar_text(const nlohmann::json& value, const std::string& key) {
    constexpr size_t longest = 4096;
    if (value.is_structured() || value.is_null())
        throw UsageError(key + " takes a number, a text, true or false, or a list of numbers or names");
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (text.size() > longest || std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; }))
        throw UsageError(fmt::format("{} takes one line of at most {} bytes", key, longest));
    return text;
}

std::string value_text(const nlohmann::json& value, const std::string& key) {
    if (!value.is_array()) return scalar_text(value, key);
    std::vector<std::string> parts;
    for (const nlohmann::json& element : value)
        std::ranges::replace(parts.emplace_back(scalar_text(element, key)), ' ', '_');
    return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace

std::string lock_on(const Chain& chain, const StageSettings& stage, std::string_view param) {
    const auto declared = std::ranges::find(stage.params(), param, &Param::name);
    if (declared != stage.params().end() && declared->kind == ParamKind::file)
        return "it names a file, a model or code";
    // A stage that is switched off counts too, or its detector could be weakened before it is switched on.
    const bool redacts = std::ranges::any_of(
        chain, [](const StageSettings& each) { return static_cast<bool>(each.type->hiding); });
    return redacts && !only_counts(stage, param) ? "this chain redacts, and that could weaken it" : "";
}

void apply_patch(Chain& chain, const std::string& json) {
    const auto patch = nlohmann::json::parse(json, nullptr, false);
    if (!patch.is_object() || patch.size() != 1 || !patch.contains("set") || !patch.at("set").is_object())
        throw UsageError(R"(send JSON with only "set", such as {"set": {"count.x1": 300}})");
    for (const auto& [key, value] : patch.at("set").items()) {
        const size_t dot = key.find('.');
        if (dot == std::string::npos)
            throw UsageError(fmt::format("'{}' is not STAGE.PARAM, such as count.x1", key));
        StageSettings& stage = find_stage(chain, key.substr(0, dot));
        const std::string param = key.substr(dot + 1);
        if (const std::string lock = lock_on(chain, stage, param); !lock.empty())
            throw UsageError(fmt::format("{} can be changed only in the site's file, because {}", key, lock));
        stage.set(param, value_text(value, key));
    }
}

}  // namespace framelane::server
