#include "pipeline/base/value_forms.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::forms {
namespace {

std::string shortest_text(double value) {
    return fmt::format("{}", value);
}

std::string unchanged(const std::string& text) {
    return text;
}

}  // namespace

ValueForm<int> integer(int low, int high) {
    const auto parse = [=](const std::string& text) {
        return static_cast<int>(number_between("it", text, low, high, true));
    };
    return {OptionType::integer, parse, [](int value) { return std::to_string(value); }};
}

ValueForm<double> number(double low, double high) {
    return {OptionType::number,
            [=](const std::string& text) { return number_between("it", text, low, high); }, shortest_text};
}

ValueForm<double> time() {
    return {OptionType::time, parse_time, shortest_text};
}

ValueForm<double> duration() {
    return {OptionType::time, parse_duration, shortest_text};
}

ValueForm<ClockTime> clock() {
    const auto parse = [](const std::string& text) {
        if (const std::optional<ClockTime> time = parse_clock_time(text)) return *time;
        throw UsageError(fmt::format(
            "'{}' is not a date and time such as 2026-03-01T08:00, or with a zone 2026-03-01T08:00:00+01:00",
            text));
    };
    // In UTC, so that the text and its digest are the same on every machine.
    const auto print = [](ClockTime time) {
        const auto whole = std::chrono::floor<std::chrono::seconds>(time);
        return local_text(static_cast<double>(whole.time_since_epoch().count()), "%FT%T") +
               (time == whole ? "Z" : fmt::format(".{:06}Z", (time - whole).count()));
    };
    return {OptionType::clock, parse, print};
}

ValueForm<std::string> text() {
    return {OptionType::text, unchanged, unchanged};
}

ValueForm<std::string> file() {
    return {OptionType::file, unchanged, unchanged, {}, rebased};
}

size_t index_of_choice(const std::string& text, const std::vector<std::string_view>& choices) {
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end()) throw UsageError(unknown_name("choice", text, choices));
    return found - choices.begin();
}

std::string rebased(const std::string& text, const std::filesystem::path& folder) {
    return text.empty() || text == "-" || text.find("://") != std::string::npos ? text
                                                                                : (folder / text).string();
}

}  // namespace framelane::forms
