// The forms that the values of options have.
#pragma once

#include "pipeline/base/clock_time.hpp"
#include "pipeline/base/option.hpp"

namespace framelane::forms {

ValueForm<int> integer(int low, int high);
ValueForm<double> number(double low, double high);
/// A place in a video.
ValueForm<double> time();
/// A length of time, which may have a unit.
ValueForm<double> duration();
ValueForm<ClockTime> clock();
ValueForm<std::string> text();
/// In a job file, it is relative to that file.
ValueForm<std::string> file();

/// Returns the choice's place in the list. Throws `UsageError` with the nearest one.
size_t index_of_choice(const std::string& text, const std::vector<std::string_view>& choices);

/// `choices` are in the order of the enum.
template <class Enum>
ValueForm<Enum> choice(const std::vector<std::string_view>& choices) {
    return {OptionType::choice,
            [=](const std::string& text) { return static_cast<Enum>(index_of_choice(text, choices)); },
            [=](Enum value) { return std::string(choices.at(static_cast<size_t>(value))); }, choices};
}

/// For a member that keeps the value in another type or unit.
template <class T, class Written>
ValueForm<T> converted(const ValueForm<Written>& form, auto from_written, auto to_written) {
    return {form.type, [=](const std::string& text) -> T { return from_written(form.parse(text)); },
            [=](const T& value) { return form.print(static_cast<Written>(to_written(value))); }};
}

/// Returns a relative path as it is from `folder`, and an address, `-` or nothing as it is.
std::string rebased(const std::string& text, const std::filesystem::path& folder);

}  // namespace framelane::forms
