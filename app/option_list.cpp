// The table of run options, for people, for programs and for Python's type checkers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::app {
namespace {

struct TypeNames {
    std::string_view plain, python;
};

TypeNames names_of(OptionType type) {
    constexpr std::array<TypeNames, 10> names{{{"flag", "bool"},
                                               {"integer", "int | str"},
                                               {"number", "float"},
                                               {"time", "float | str"},
                                               {"clock", "datetime | str"},
                                               {"size", "tuple[int, int] | str"},
                                               {"choice", ""},
                                               {"text", "str"},
                                               {"file", "Name"},
                                               {"table", "Table"}}};
    return names.at(static_cast<size_t>(type));
}

std::string options_as_text() {
    std::string text;
    for (const RunOption& option : run_options())
        text +=
            fmt::format("{:<15}{:<9}{}{}\n", option.name, names_of(option.type).plain, option.help,
                        option.choices.empty() ? "" : fmt::format(": {}", fmt::join(option.choices, ", ")));
    return text;
}

nlohmann::ordered_json default_of(const RunOption& option) {
    if (option.type == OptionType::flag) return false;
    if (option.type == OptionType::table) return nlohmann::ordered_json::object();
    if (option.repeats) return nlohmann::ordered_json::array();
    if (option.default_text.empty()) return nullptr;
    if (parse_number(option.default_text)) return nlohmann::ordered_json::parse(option.default_text);
    return option.default_text;
}

std::string options_as_json() {
    nlohmann::ordered_json list;
    for (const RunOption& option : run_options())
        list.push_back({{"name", option.name},
                        {"type", names_of(option.type).plain},
                        {"default", default_of(option)},
                        {"help", option.help},
                        {"choices", option.choices},
                        {"repeats", option.repeats}});
    return list.dump(2) + "\n";
}

std::string python_type_of(const RunOption& option) {
    if (option.type == OptionType::file && option.repeats) return "Names";
    if (option.type == OptionType::text && option.repeats) return "list[str] | str";
    if (option.type != OptionType::choice) return std::string(names_of(option.type).python);
    return fmt::format("{}Literal[\"{}\"]", std::ranges::count(option.choices, "on") > 0 ? "bool | " : "",
                       fmt::join(option.choices, "\", \""));
}

std::string options_as_python() {
    std::string text = R"("""The types of the keywords. Made by `framelane options --python`."""

from datetime import datetime
from typing import Literal, TypedDict

from framelane._options import Name, Names, Table
)";
    for (const auto& [name, frontend] :
         {std::pair{"Chain", frontend::chain}, {"Writer", frontend::writer}, {"Reader", frontend::reader}}) {
        text += fmt::format("\n\nclass {}Options(TypedDict, total=False):\n", name);
        for (const RunOption& option : run_options())
            if (option.is_for(frontend))
                text += fmt::format("    {}: {} | None\n", option.name, python_type_of(option));
    }
    return text;
}

}  // namespace

void list_options(OptionsForm form) {
    constexpr std::array writers{options_as_text, options_as_json, options_as_python};
    print_data(writers.at(static_cast<size_t>(form))());
}

}  // namespace framelane::app
