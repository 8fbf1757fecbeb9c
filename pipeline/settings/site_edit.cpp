// Saving a camera's chain into the site's text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/toml_edit.hpp"
#include "pipeline/settings/options_reader.hpp"
#include "pipeline/settings/site_file.hpp"

namespace framelane {
namespace {

std::string override_text(const Value& value) {
    if (const auto* numbers = std::get_if<std::vector<double>>(&value))
        return fmt::format("[{}]", fmt::join(*numbers, ", "));
    return std::holds_alternative<std::string>(value) ? quoted_for_job(to_text(value))
                                                      : bare_or_quoted(to_text(value));
}

/// `set` may also be one assignment in quotes, or a list of them.
std::string as_inline_table(const toml::node& assignments) {
    std::map<std::string, std::string> values;
    const auto add = [&](const toml::node& node) {
        const std::string text = node.value_or(std::string());
        const size_t sign = text.find('=');
        values[std::string(trimmed(std::string_view(text).substr(0, sign)))] = text.substr(sign + 1);
    };
    if (assignments.is_array())
        std::ranges::for_each(*assignments.as_array(), add);
    else
        add(assignments);
    std::vector<std::string> entries;
    entries.reserve(values.size());
    for (const auto& [key, value] : values) entries.push_back(toml_string(key) + " = " + toml_string(value));
    return fmt::format("{{ {} }}", fmt::join(entries, ", "));
}

void put_override(std::string& text, const std::string& camera, const ValueChange& change) {
    const std::string key = change.stage_id + "." + change.param, value = override_text(change.value);
    const toml::table root = toml::parse(text);
    const auto overrides = root["camera"][camera]["set"];
    if (!overrides)
        return put_toml_value(text, {"camera", camera, "set"},
                              fmt::format("{{ {} = {} }}", toml_string(key), value));
    if (!overrides.is_table())
        put_toml_value(text, {"camera", camera, "set"}, as_inline_table(*overrides.node()));
    if (overrides[change.stage_id][change.param])
        put_toml_value(text, {"camera", camera, "set", change.stage_id, change.param}, value);
    if (overrides[key] || !overrides[change.stage_id][change.param])
        put_toml_value(text, {"camera", camera, "set", key}, value);
}

/// For other stages than the camera has. Those that are switched off stay in the file.
void put_pipeline(std::string& text, const std::string& camera, const Chain& chain) {
    std::vector<std::string> stages;
    for (StageSettings stage : chain) {
        stage.enabled = true;
        stages.push_back(chain_text({stage}));
    }
    put_toml_value(
        text, {"camera", camera, "pipeline"},
        quoted_for_job(chain.empty() ? chain_text(chain) : fmt::format("{}", fmt::join(stages, ","))));
    for (const char* key : {"preset", "prepend", "append", "set"})
        erase_toml_values(text, {"camera", camera, key});
    for (const char* key : {"prepend", "append"})
        if (toml::parse(text)["defaults"][key]) put_toml_value(text, {"camera", camera, key}, R"("")");
}

}  // namespace

std::string site_text_with(const SiteSpec& site, const std::string& camera, const Chain& chain) {
    std::string text = site.text;
    const auto changes = [&] {
        const SiteSpec edited = parse_site(text, site.file, site.further, camera);
        return changes_between(edited.cameras.at(0).run.chain.make(),
                               chain.empty() ? parse_chain("source") : chain);
    };
    auto missing = changes();
    if (!missing) {
        put_pipeline(text, camera, chain);
        missing = changes();
    }
    for (const ValueChange& change : missing.value_or(std::vector<ValueChange>{}))
        put_override(text, camera, change);
    if (missing = changes(); !missing || !missing->empty() || text.size() > max_settings_bytes)
        throw UsageError("that chain cannot be written into the site's file");
    return text;
}

}  // namespace framelane
