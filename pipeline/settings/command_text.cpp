#include "pipeline/settings/command_text.hpp"

#include "pipeline/settings/arguments.hpp"

namespace framelane {
namespace {

std::string shell_word(const std::string& word) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_-+=,.:/@%").find(letter) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

}  // namespace

std::string command_text(const RunSpec& spec) {
    std::string command = "framelane process";
    for (const auto& [option, text, place] : arguments_of(spec, Secrets::masked)) {
        const bool is_input = option->name == "input";
        if (!is_input)
            command += " " + (option->letter != 0 ? std::string{'-', option->letter} : option->flag());
        if (option->type != OptionType::flag)
            command +=
                " " + shell_word(is_input && text.size() > 1 && text.starts_with('-') ? "./" + text : text);
    }
    return command;
}

}  // namespace framelane
