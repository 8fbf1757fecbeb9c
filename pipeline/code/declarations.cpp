#include "pipeline/code/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "kernels/code_arguments.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"

namespace framelane::code {
namespace {

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

/// Gives words, numbers, quoted text and single signs, and passes over comments.
class Tokens {
public:
    explicit Tokens(std::string_view text) : text_(text) {}

    /// Empty at the end.
    std::string_view next() {
        skip_blanks();
        const size_t start = at_;
        if (at_ == text_.size()) return {};
        const char first = text_[at_++];
        if (first == '"') {
            while (at_ < text_.size() && text_[at_] != '"' && text_[at_] != '\n')
                at_ += text_[at_] == '\\' ? 2 : 1;
            at_ = std::min(at_ + 1, text_.size());
        } else if (is_word_letter(first)) {
            while (at_ < text_.size() && is_word_letter(text_[at_])) ++at_;
        }
        return text_.substr(start, at_ - start);
    }

    std::string_view peek() const { return Tokens(*this).next(); }
    ptrdiff_t line() const { return 1 + std::ranges::count(text_.substr(0, at_), '\n'); }

private:
    void skip_blanks() {
        const auto skip_past = [&](std::string_view end) {
            const size_t found = text_.find(end, at_ + 2);
            at_ = found == std::string_view::npos ? text_.size() : found + end.size();
        };
        while (at_ < text_.size()) {
            if (text_.substr(at_).starts_with("//"))
                skip_past("\n");
            else if (text_.substr(at_).starts_with("/*"))
                skip_past("*/");
            else if (std::isspace(static_cast<unsigned char>(text_[at_])) != 0)
                ++at_;
            else
                return;
        }
    }

    std::string_view text_;
    size_t at_ = 0;
};

[[noreturn]] void refuse_form() {
    throw Error(R"(write PARAM(name, default, least, most, "help"), with plain numbers and straight quotes)");
}

/// Also takes the comma after it.
double read_number(Tokens& tokens) {
    std::string text;
    for (std::string_view token = tokens.next(); token != ","; token = tokens.next()) {
        if (token.empty() || text.size() > 40) refuse_form();
        text += token;
    }
    if (text.ends_with('f') || text.ends_with('F')) text.pop_back();
    const auto number = parse_number(text);
    if (!number || std::abs(*number) > FLT_MAX) refuse_form();
    return *number;
}

std::string read_help(Tokens& tokens) {
    std::string help;
    if (!tokens.peek().starts_with('"')) refuse_form();
    while (tokens.peek().starts_with('"')) {
        const std::string_view quoted = tokens.next();
        for (size_t i = 1; i + 1 < quoted.size(); ++i) help += quoted[quoted[i] == '\\' ? ++i : i];
    }
    return help;
}

DeclaredParam read_param(Tokens& tokens, std::span<const DeclaredParam> earlier) {
    if (tokens.next() != "(") refuse_form();
    DeclaredParam param{std::string(tokens.next())};
    if (param.name.empty() || !is_word_letter(param.name[0]) || tokens.next() != ",") refuse_form();
    param.initial = read_number(tokens);
    param.least = read_number(tokens);
    param.most = read_number(tokens);
    param.help = read_help(tokens);
    if (tokens.next() != ")") refuse_form();

    // The first four are keys of every stage in a preset.
    constexpr std::array<std::string_view, 13> taken{"name",    "id",    "enabled", "file",     "width",
                                                     "height",  "time",  "source",  "previous", "input",
                                                     "measure", "pixel", "Color"};
    if (std::ranges::count(taken, param.name) > 0 ||
        std::ranges::count(earlier, param.name, &DeclaredParam::name) > 0)
        throw Error(fmt::format("the name '{}' is taken; give the parameter another", param.name));
    if (param.least >= param.most || param.initial < param.least || param.initial > param.most)
        throw Error(
            fmt::format("{} needs a least value below its most, and a default between them", param.name));
    if (earlier.size() == CodeArguments::max_values)
        throw Error(fmt::format("a kernel has at most {} parameters", CodeArguments::max_values));
    return param;
}

}  // namespace

Declarations read_declarations(std::string_view text, const std::string& file_name) {
    Declarations found;
    Tokens tokens(text);
    for (std::string_view token = tokens.next(), last; !token.empty(); last = token, token = tokens.next()) {
        const bool is_function = !last.empty() && is_word_letter(last[0]) && tokens.peek() == "(";
        found.has_pixel |= is_function && token == "pixel";
        found.has_measure |= is_function && token == "measure";
        found.reads_source |= token == "source";
        found.reads_previous |= token == "previous";
        found.reads_time |= token == "time";
        if (token != "PARAM") continue;
        const Tokens start = tokens;
        try {
            found.params.push_back(read_param(tokens, found.params));
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", file_name, start.line(), error.what()));
        }
    }
    if (!found.has_pixel && !found.has_measure)
        throw Error(file_name + ": there is no function Color pixel(int x, int y)");
    return found;
}

}  // namespace framelane::code
