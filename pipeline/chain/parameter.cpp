#include "pipeline/chain/parameter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/error.hpp"
#include "pipeline/base/names.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

[[noreturn]] void refuse(const Param& param, std::string_view wanted, const Value& value) {
    throw UsageError(fmt::format("{} must be {}, got '{}'", param.name, wanted, to_text(value)));
}

bool accept_flag(const Param& param, const Value& value) {
    const std::string text = lowercase(trimmed(to_text(value)));
    if (text == "true" || text == "1" || text == "on" || text == "yes") return true;
    if (text == "false" || text == "0" || text == "off" || text == "no") return false;
    refuse(param, "true or false", value);
}

double accept_number(const Param& param, std::string_view text) {
    return number_between(param.name, text, param.limits.low, param.limits.high,
                          param.kind == ParamKind::integer);
}

std::vector<double> accept_list(const Param& param, std::string_view text) {
    std::vector<double> numbers;
    while (!(text = trimmed(text)).empty()) {
        const std::string_view word = text.substr(0, text.find_first_of(" \t"));
        numbers.push_back(accept_number(param, word));
        text.remove_prefix(word.size());
    }
    return numbers;
}

}  // namespace

Value Param::accept(const Value& value) const {
    std::string text = to_text(value);
    switch (kind) {
        case ParamKind::flag: return accept_flag(*this, value);
        case ParamKind::integer:
        case ParamKind::number: return accept_number(*this, text);
        case ParamKind::list: return accept_list(*this, text);
        case ParamKind::names: return Names(text).text();
        case ParamKind::choice:
            if (std::ranges::find(choices, text) == choices.end())
                throw UsageError(unknown_name(name, text, choices));
            break;
        case ParamKind::file:
            if (text.empty() || !std::holds_alternative<std::string>(value))
                refuse(*this, range_text(), value);
            break;
    }
    return text;
}

bool Param::is_path(const Value& value) const {
    return kind == ParamKind::file &&
           std::ranges::find(choices, std::get<std::string>(value)) == choices.end();
}

std::string_view Param::kind_name() const {
    constexpr std::array<std::string_view, 7> names{"flag", "integer", "number", "choice",
                                                    "file", "list",    "names"};
    return names.at(static_cast<size_t>(kind));
}

std::string Param::range_text() const {
    switch (kind) {
        case ParamKind::flag: return "true or false";
        case ParamKind::choice: return fmt::format("{}", fmt::join(choices, ", "));
        case ParamKind::file:
            return choices.empty() ? "a file" : fmt::format("{} or a file", fmt::join(choices, ", "));
        case ParamKind::list: return fmt::format("numbers from {} to {}", limits.low, limits.high);
        case ParamKind::names: return "names, with spaces between them";
        default: break;
    }
    if (std::isinf(limits.low) && std::isinf(limits.high)) return "any number";
    return fmt::format("{} to {}{}{}", limits.low, limits.high, unit.empty() ? "" : " ", unit);
}

std::string to_text(const Value& value) {
    if (const auto* list = std::get_if<std::vector<double>>(&value))
        return fmt::format("{}", fmt::join(*list, " "));
    if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
    return std::get<std::string>(value);
}

}  // namespace framelane
