#include "pipeline/chain/chain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

constexpr size_t not_found = std::string_view::npos;

/// The first `wanted` outside single quotes.
size_t find_unquoted(std::string_view text, char wanted) {
    bool quoted = false;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\'') quoted = !quoted;
        if (text[i] == wanted && !quoted) return i;
    }
    if (quoted) throw UsageError(fmt::format("a quote is not closed in: {}", text));
    return not_found;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (size_t end = 0; end != not_found; text.remove_prefix(end == not_found ? 0 : end + 1)) {
        end = find_unquoted(text, separator);
        parts.push_back(trimmed(text.substr(0, end)));
    }
    return parts;
}

/// Within quotes, two quotes stand for one.
std::string unquote(std::string_view text) {
    std::string plain;
    bool quoted = false;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\'')
            plain += text[i];
        else if (quoted && text.substr(i).starts_with("''"))
            plain += text[++i];
        else
            quoted = !quoted;
    }
    return plain;
}

std::string quote(const std::string& text) {
    if (text.find_first_of(",:=' ") == not_found) return text;
    std::string quoted = "'";
    for (const char letter : text) quoted.append(letter == '\'' ? 2 : 1, letter);
    return quoted + "'";
}

StageSettings parse_stage(std::string_view text) {
    if (text.empty()) throw UsageError("the chain has an empty stage; to change nothing, use 'source'");
    const size_t equals = find_unquoted(text, '=');
    const std::string_view head = text.substr(0, equals);
    const size_t at = head.find('@');
    StageSettings stage(find_stage_type(trimmed(head.substr(0, at))));
    if (at != not_found) stage.id = trimmed(head.substr(at + 1));
    if (at != not_found && stage.id.empty())
        throw UsageError(fmt::format("{}: an id must follow '@'", stage.type->name));
    if (equals == not_found) return stage;

    std::vector<std::string_view> settings = split(text.substr(equals + 1), ':');
    if (stage.type->for_code != nullptr)
        std::ranges::stable_partition(settings, [&](std::string_view setting) {
            return trimmed(setting.substr(0, setting.find('='))) == stage.params().front().name;
        });
    for (const std::string_view setting : settings) {
        const size_t sign = find_unquoted(setting, '=');
        if (sign == not_found) {
            const auto& params = stage.params();
            if (params.empty()) throw UsageError(fmt::format("{} has no parameters", stage.type->name));
            throw UsageError(fmt::format("{0}: '{1}' is not name=value; write for example {0}={2}={3}",
                                         stage.type->name, setting, params[0].name,
                                         quote(to_text(params[0].default_value))));
        }
        stage.set(trimmed(setting.substr(0, sign)), unquote(trimmed(setting.substr(sign + 1))));
    }
    return stage;
}

/// In an override, quotes count only around the whole value.
std::string value_in_override(std::string_view text) {
    return text.size() > 1 && text.starts_with('\'') && text.ends_with('\'') ? unquote(text)
                                                                             : std::string(text);
}

/// Whether the value is a path for the parameter of that name, in all of these stages that take a file by it.
bool is_path_for(std::span<const StageType* const> types, std::string_view name, const std::string& value) {
    bool takes_file = false;
    for (const StageType* type : types)
        for (const Param& param : type->params) {
            if (param.name != name || param.kind != ParamKind::file) continue;
            if (!param.is_path(value)) return false;
            takes_file = true;
        }
    return takes_file && !value.empty();
}

void check_id(const std::string& id) {
    constexpr std::array<std::string_view, 5> result_fields{"frame", "time", "width", "height", "detections"};
    if (std::ranges::find(result_fields, id) != result_fields.end())
        throw UsageError(
            fmt::format("'{}' cannot be a stage's id, because results have a field of that name", id));
    const auto allowed = [](unsigned char c) {
        return c >= 128 || std::isalnum(c) != 0 || c == '_' || c == '-';
    };
    if (!std::ranges::all_of(id, allowed))
        throw UsageError(fmt::format("the id '{}' may hold only letters, digits, '_' and '-'", id));
}

}  // namespace

StageSettings::StageSettings(const StageType& stage_type) : type(&stage_type) {
    for (const Param& param : params()) values.push_back(param.default_value);
    if (type->for_code != nullptr) adopt(type->for_code(std::get<std::string>(values.front())));
}

std::string StageSettings::code_file() const {
    return type->for_code != nullptr && params().front().is_path(values.front())
               ? std::get<std::string>(values.front())
               : "";
}

void StageSettings::adopt(const StageType& version) {
    std::vector<Value> adopted{values.front()};
    for (const Param& param : std::span(version.params).subspan(1)) {
        const auto old = std::ranges::find(params(), param.name, &Param::name);
        const bool was_changed = old != params().end() && value_of(param.name) != old->default_value;
        adopted.push_back(was_changed ? std::clamp(std::get<double>(value_of(param.name)), param.limits.low,
                                                   param.limits.high)
                                      : param.default_value);
    }
    values = std::move(adopted);
    type = &version;
}

void StageSettings::set(std::string_view param, const Value& value) {
    try {
        if (param == "enabled") {
            enabled = std::get<bool>(Param{.name = param, .kind = ParamKind::flag}.accept(value));
            return;
        }
        std::vector<std::string_view> names(params().size());
        std::ranges::transform(params(), names.begin(), &Param::name);
        const size_t index = std::ranges::find(names, param) - names.begin();
        if (index == names.size()) throw UsageError(unknown_name("parameter", param, names));
        Value accepted = params()[index].accept(value);
        if (index == 0 && type->for_code != nullptr) adopt(type->for_code(std::get<std::string>(accepted)));
        values[index] = std::move(accepted);
        turned_off.erase(names[index]);
        if (params()[index].is_on_for_low_latency && values[index] == Value(false))
            turned_off.insert(names[index]);
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", id.empty() ? type->name : id, error.what()));
    }
}

void assign_ids(Chain& chain) {
    if (chain.size() > max_stages)
        throw UsageError(
            fmt::format("the chain has {} stages, and the limit is {}", chain.size(), max_stages));
    std::set<std::string> taken;
    for (const StageSettings& stage : chain) {
        if (stage.id.empty()) continue;
        check_id(stage.id);
        if (!taken.insert(stage.id).second)
            throw UsageError(fmt::format("two stages have the id '{}'", stage.id));
    }
    for (StageSettings& stage : chain) {
        if (!stage.id.empty()) continue;
        stage.id = stage.type->name;
        for (int number = 2; !taken.insert(stage.id).second; ++number)
            stage.id = fmt::format("{}_{}", stage.type->name, number);
    }
}

Chain parse_stages(std::string_view text) {
    Chain chain;
    for (const std::string_view stage : split(text, ',')) chain.push_back(parse_stage(stage));
    return chain;
}

Chain parse_chain(std::string_view text) {
    Chain chain = parse_stages(text);
    assign_ids(chain);
    return chain;
}

std::string chain_text(const Chain& chain) {
    std::string text;
    for (const StageSettings& stage : chain) {
        if (!stage.enabled) continue;
        text += fmt::format("{}{}", text.empty() ? "" : ",", stage.type->name);
        if (stage.id != stage.type->name) text += "@" + stage.id;
        char separator = '=';
        for (size_t i = 0; i < stage.values.size(); ++i) {
            const Param& param = stage.params()[i];
            const bool is_stated = param.is_always_stated || stage.turned_off.contains(param.name);
            if (stage.values[i] == param.default_value && !is_stated) continue;
            text += fmt::format("{}{}={}", separator, param.name, quote(to_text(stage.values[i])));
            separator = ':';
        }
    }
    return text.empty() ? "source" : text;
}

std::optional<std::vector<ValueChange>> changes_between(const Chain& before, const Chain& after) {
    const auto is_same_stage = [](const StageSettings& one, const StageSettings& other) {
        return one.id == other.id && one.type == other.type;
    };
    if (!std::ranges::equal(before, after, is_same_stage)) return std::nullopt;
    std::vector<ValueChange> changes;
    for (auto old = before.begin(); const StageSettings& stage : after) {
        if (stage.enabled != old->enabled) changes.push_back({stage.id, "enabled", stage.enabled});
        for (size_t i = 0; i < stage.values.size(); ++i)
            if (const std::string_view name = stage.params()[i].name;
                stage.values[i] != old->values[i] ||
                stage.turned_off.contains(name) != old->turned_off.contains(name))
                changes.push_back({stage.id, std::string(name), stage.values[i]});
        ++old;
    }
    return changes;
}

StageSettings& find_stage(Chain& chain, std::string_view id) {
    std::vector<std::string_view> ids;
    for (StageSettings& stage : chain) {
        if (stage.id == id) return stage;
        ids.push_back(stage.id);
    }
    throw UsageError(unknown_name("stage in this chain", id, ids));
}

Chain with_low_latency(Chain chain) {
    for (StageSettings& stage : chain)
        for (const Param& param : stage.params())
            if (param.is_on_for_low_latency && !stage.turned_off.contains(param.name))
                stage.set(param.name, true);
    return chain;
}

std::vector<std::string> code_files(const Chain& chain) {
    std::vector<std::string> files;
    for (const StageSettings& stage : chain)
        if (std::string file = stage.code_file(); !file.empty() && std::ranges::count(files, file) == 0)
            files.push_back(std::move(file));
    return files;
}

void apply_override(Chain& chain, std::string_view assignment) {
    const size_t equals = assignment.find('='), dot = assignment.substr(0, equals).find('.');
    if (equals == not_found || dot == not_found)
        throw UsageError(
            fmt::format("--set takes STAGE.PARAM=VALUE, such as hog.threshold=0.5; got '{}'", assignment));
    const std::string_view id = trimmed(assignment.substr(0, dot)),
                           param = trimmed(assignment.substr(dot + 1, equals - dot - 1));
    find_stage(chain, id).set(param, value_in_override(assignment.substr(equals + 1)));
}

std::string rebased_chain(const std::string& text, const std::filesystem::path& folder) {
    std::vector<std::string> stages;
    for (const std::string_view stage : split(text, ',')) {
        std::string& written = stages.emplace_back(stage.substr(0, find_unquoted(stage, '=')));
        if (written.size() == stage.size()) continue;
        const std::array types{&find_stage_type(trimmed(stage.substr(0, stage.find_first_of("@="))))};
        char separator = '=';
        for (const std::string_view setting : split(stage.substr(written.size() + 1), ':')) {
            const size_t sign = find_unquoted(setting, '=');
            const std::string_view name = trimmed(setting.substr(0, sign));
            const std::string value = sign == not_found ? "" : unquote(trimmed(setting.substr(sign + 1)));
            written += std::exchange(separator, ':');
            written += is_path_for(types, name, value) ? fmt::format("{}={}", name, quote(folder / value))
                                                       : std::string(setting);
        }
    }
    return fmt::format("{}", fmt::join(stages, ","));
}

std::string rebased_override(const std::string& assignment, const std::filesystem::path& folder) {
    const size_t equals = assignment.find('=');
    if (equals == not_found) return assignment;
    const std::string key = assignment.substr(0, equals),
                      value = value_in_override(std::string_view(assignment).substr(equals + 1));
    if (!is_path_for(stage_types(), trimmed(std::string_view(key).substr(key.find('.') + 1)), value))
        return assignment;
    return fmt::format("{}={}", key, (folder / value).string());
}

}  // namespace framelane
