#include "pipeline/settings/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/error.hpp"

namespace framelane {
namespace {

/// Returns an option's name as it is written where the argument is from.
std::string spelling_of(std::string_view name, const Argument& argument) {
    return argument.place.empty() ? OptionInfo{name}.flag() : std::string(name);
}

[[noreturn]] void refuse(const Argument& argument, const std::string& reason) {
    throw UsageError(argument.place.empty() ? reason : fmt::format("{}: {}", argument.place, reason));
}

void name_its_mistakes(const Argument& argument, const std::function<void()>& work) {
    try {
        work();
    } catch (const UsageError& error) {
        refuse(argument, fmt::format("{}: {}", spelling_of(argument.option->name, argument), error.what()));
    }
}

bool has(const Arguments& arguments, std::string_view name) {
    return std::ranges::any_of(arguments,
                               [&](const Argument& argument) { return argument.option->name == name; });
}

void check_company(const Argument& argument, const Arguments& all) {
    const RunOption& option = *argument.option;
    const std::string own = spelling_of(option.name, argument);
    if (has(all, option.excludes))
        refuse(argument, fmt::format("{} excludes {}", own, spelling_of(option.excludes, argument)));
    std::vector<std::string> lacking;
    for (const std::string_view name : option.needs)
        if (!has(all, name)) lacking.push_back(spelling_of(name, argument));
    if (!lacking.empty() && lacking.size() == option.needs.size())
        refuse(argument, fmt::format("{} needs {}", own, fmt::join(lacking, " or ")));
}

/// Builds the chain one argument at a time, so that a mistake in a file is found with its line.
void check_chain(const Arguments& arguments) {
    if (std::ranges::all_of(arguments, &std::string::empty, &Argument::place)) return;
    RunSpec spec{.chain = {.allows_code = true}};
    for (const std::string_view name : {"pipeline", "preset", "prepend", "append", "set"})
        for (const Argument& argument : arguments) {
            if (argument.option->name != name) continue;
            argument.option->set(spec, argument.text);
            try {
                spec.chain.make();
            } catch (const UsageError& error) {
                refuse(argument, error.what());
            }
        }
}

}  // namespace

RunSpec make_spec(const Arguments& arguments) {
    RunSpec spec;
    for (const RunOption& option : run_options())
        for (const Argument& argument : arguments) {
            if (argument.option != &option) continue;
            name_its_mistakes(argument, [&] { option.set(spec, argument.text); });
            if (!option.needs.empty() || !option.excludes.empty()) check_company(argument, arguments);
            if (option.name == "end" && spec.input.end <= spec.input.start)
                refuse(argument, fmt::format("{} must be later than {}", spelling_of("end", argument),
                                             spelling_of("start", argument)));
        }
    check_chain(arguments);
    return spec;
}

Arguments arguments_of(const RunSpec& spec, Secrets secrets) {
    Arguments arguments;
    for (const RunOption& option : run_options())
        for (const std::string& text : option.get(spec))
            arguments.push_back(
                {&option, secrets == Secrets::masked && option.mask != nullptr ? option.mask(text) : text});
    return arguments;
}

Arguments overridden(Arguments earlier, const Arguments& later) {
    std::erase_if(earlier, [&](const Argument& old) {
        return std::ranges::any_of(later, [&](const Argument& given) {
            return (given.option == old.option && given.option->type != OptionType::table) ||
                   given.option->excludes == old.option->name || old.option->excludes == given.option->name;
        });
    });
    earlier.insert(earlier.end(), later.begin(), later.end());
    return earlier;
}

Arguments rebased(Arguments arguments, const std::filesystem::path& folder) {
    // A device such as lavfi takes a description where others take a path.
    const bool names_device = std::ranges::any_of(arguments, [](const Argument& argument) {
        return argument.option->name == "input_format" && is_device_format(argument.text);
    });
    for (Argument& argument : arguments)
        if (argument.option->rebase != nullptr && !(names_device && argument.option->name == "input"))
            name_its_mistakes(argument,
                              [&] { argument.text = argument.option->rebase(argument.text, folder); });
    return arguments;
}

}  // namespace framelane
