// One parameter of a stage. The chain syntax, presets, widgets and the reference page all work from this.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace framelane {

/// Whole numbers are doubles too, and a choice is its name.
using Value = std::variant<bool, double, std::string, std::vector<double>>;

enum class ParamKind : uint8_t {
    flag,
    integer,
    number,
    choice,
    file,  ///< One of `choices`, or a path.
    list,
    names,  ///< Kept as text, with a space between names and `_` for a space within one.
};

struct Range {
    double low = 0, high = 0;

    bool operator==(const Range&) const = default;
};

struct Param {
    std::string_view name, help, unit;
    Range limits;                           ///< Of a number, or of each number of a list.
    Range slider;                           ///< The useful part of `limits`; all of it if left out.
    std::vector<std::string_view> choices;  ///< In the order of the enum.
    std::string_view zero;                  ///< What a viewer shows for 0, if that stands for something else.
    size_t max_file_bytes = size_t{1} << 31;  ///< Of the file that it names.
    /// A flag that is turned on for whoever awaits live results, unless the user has set it.
    bool is_on_for_low_latency = false;
    /// A chain's text names it even at its default. Records of outputs are digests of that text, and so must
    /// not depend on a default that differs between releases.
    bool is_always_stated = false;
    /// Set for classes that an earlier detector has to give: what the stage does to them, such as "hide".
    std::string_view action_on_classes;

    // These two come from the member that the parameter is bound to.
    ParamKind kind = ParamKind::number;
    Value default_value;

    /// The value as this parameter keeps it. Text is parsed for every kind. Throws `UsageError` that says
    /// what would be valid.
    Value accept(const Value& value) const;

    bool is_path(const Value& value) const;
    std::string_view kind_name() const;
    /// What is valid, in words.
    std::string range_text() const;
};

/// Text that `Param::accept` turns back into the same value.
std::string to_text(const Value& value);

}  // namespace framelane
