#include <fmt/format.h>

#include <utility>

#include "app/commands.hpp"
#include "pipeline/chain/chain_json.hpp"

namespace framelane::app {
namespace {

std::string as_text(std::span<const StageType* const> types) {
    std::string text;
    std::string_view group;
    for (const StageType* type : types) {
        if (types.size() > 1 && std::exchange(group, type->group) != type->group)
            text += fmt::format("{}{}\n", text.empty() ? "" : "\n", group);
        text += fmt::format("  {:<10} {}\n", type->name, type->help);
        for (const Param& param : type->params) {
            text += fmt::format("{:13}{:<22} {}\n", "",
                                fmt::format("{}={}", param.name, to_text(param.default_value)),
                                param.range_text());
            if (types.size() == 1) text += fmt::format("{:17}{}\n", "", param.help);
        }
        if (types.size() == 1 && !type->reports.empty())
            text += fmt::format("  Reports {}.\n", type->reports);
    }
    return types.size() > 1 ? text + "\n'framelane stages NAME' explains each parameter.\n" : text;
}

std::string as_markdown(std::span<const StageType* const> types) {
    std::string text =
        "# Stages\n\nMade by `framelane stages --markdown`. The [gallery](gallery.md) shows what they do.\n";
    std::string_view group;
    for (const StageType* type : types) {
        if (std::exchange(group, type->group) != type->group) text += fmt::format("\n## {}\n", group);
        text += fmt::format("\n### `{}`\n\n{}\n", type->name, type->help);
        if (!type->reports.empty()) text += fmt::format("\nReports {}.\n", type->reports);
        if (!type->params.empty()) text += "\n| Parameter | Default | Range | Meaning |\n|---|---|---|---|\n";
        for (const Param& param : type->params)
            text += fmt::format("| `{}` | `{}` | {} | {} |\n", param.name, to_text(param.default_value),
                                param.range_text(), param.help);
    }
    return text;
}

}  // namespace

void list_stages(const StagesOptions& options) {
    const StageType* named = options.name.empty() ? nullptr : &find_stage_type(options.name);
    const std::span<const StageType* const> types = named != nullptr ? std::span(&named, 1) : stage_types();
    if (options.json) return print_data(stage_types_json(types));
    print_data(options.markdown ? as_markdown(types) : as_text(types));
}

}  // namespace framelane::app
