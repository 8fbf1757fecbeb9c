// Declaring the options of a run. The command line, job files, Python's keywords, "copy command" and the
// records of outputs all work from these declarations. docs/adding-an-option.md shows how to write one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace framelane {

enum class OptionType : uint8_t {
    flag,
    integer,
    number,
    time,   ///< Seconds, which may also be written as 1:30.
    clock,  ///< A date and time.
    size,
    choice,
    text,
    file,   ///< A path or an address.
    table,  ///< Each value is KEY=VALUE.
};

/// Who takes an option besides `process`, which takes all. Combine them with `|`.
namespace frontend {
constexpr unsigned view = 1, fetch = 2, serve = 32;
constexpr unsigned reader = 4, chain = 8, writer = 16;  ///< Python's `open`, `Chain` and `Writer`.
}  // namespace frontend

/// Makes the relative paths in a value start from a folder.
using Rebase = std::string (*)(const std::string& text, const std::filesystem::path& folder);

struct OptionInfo {
    std::string_view name;  ///< As in a job file. The command line has `-` for `_`.
    std::string_view placeholder, help;
    char letter = 0;
    std::vector<std::string_view> needs;  ///< One of these options has to be given too.
    std::string_view excludes;
    /// Another value gives other files, so `--resume` has to know of it.
    bool shapes_output = false;
    /// It holds for one input only, so the viewer drops it when it opens another.
    bool describes_input = false;
    /// Hides the secrets in a value that is to be shown.
    std::string (*mask)(const std::string& text) = nullptr;
    Rebase rebase = nullptr;
    /// It is filled in from the member, unless that is an empty `optional` that stands for a value.
    std::string default_text;
    std::optional<unsigned> frontends;  ///< Without it, the option has the frontends of its group.

    // These are filled in as the option is added.
    std::string_view group;
    OptionType type = OptionType::flag;
    std::vector<std::string_view> choices;
    bool repeats = false;

    /// Such as `--camera-size`.
    std::string flag() const;
    bool is_for(unsigned frontend) const { return (frontends.value_or(0) & frontend) != 0; }
};

/// How values of one type are read and written. `parse` throws `UsageError`, and reads what `print` gives.
template <class T>
struct ValueForm {
    OptionType type;
    std::function<T(const std::string&)> parse;
    std::function<std::string(const T&)> print;
    std::vector<std::string_view> choices;
    Rebase rebase = nullptr;
};

template <class Settings>
struct Option : OptionInfo {
    /// An option that repeats adds the value. Throws `UsageError`.
    std::function<void(Settings&, const std::string&)> set;
    /// Returns the values in their one written form, or none while the option is at its default.
    std::function<std::vector<std::string>(const Settings&)> get;
};

/// The options that fill in one struct. Their defaults are its member initialisers.
template <class Settings>
class Options : public std::vector<Option<Settings>> {
public:
    /// Returns what the struct's `declare` adds.
    static const Options& declared() {
        static const Options options = [] {
            Options own;
            Settings::declare(own);
            return own;
        }();
        return options;
    }

    /// Later options stand under this heading in the help, and are for these frontends.
    void begin_group(std::string_view heading, unsigned frontends) {
        group_ = heading;
        frontends_ = frontends;
    }

    /// The member is a `T`, an `optional` one, or a `vector` of them for an option that repeats.
    template <class Member, class T>
    void add(Member Settings::* member, const ValueForm<T>& form, OptionInfo info) {
        constexpr bool repeats = std::is_same_v<Member, std::vector<T>>;
        const auto texts_of = [member, print = form.print](const Settings& settings) {
            std::vector<std::string> texts;
            if constexpr (repeats) {
                for (const T& value : settings.*member) texts.push_back(print(value));
            } else if (const std::optional<T> value = settings.*member) {
                texts.push_back(print(*value));
            }
            return texts;
        };
        const std::vector<std::string> usual = texts_of(Settings{});
        if (!usual.empty()) info.default_text = usual.front();
        info.type = form.type;
        info.choices = form.choices;
        info.repeats = repeats;
        if (info.rebase == nullptr) info.rebase = form.rebase;
        add({std::move(info),
             [member, parse = form.parse](Settings& settings, const std::string& text) {
                 if constexpr (repeats)
                     (settings.*member).push_back(parse(text));
                 else
                     settings.*member = parse(text);
             },
             [=](const Settings& settings) {
                 std::vector<std::string> texts = texts_of(settings);
                 if (texts == usual) texts.clear();
                 return texts;
             }});
    }

    /// Adds a flag, which gives the member that value. Two flags can share an `optional<bool>`.
    template <class Member>
    void add_flag(Member Settings::* member, OptionInfo info, bool value = true) {
        add({std::move(info),
             [=](Settings& settings, const std::string& /*text*/) { settings.*member = value; },
             [=](const Settings& settings) {
                 return std::vector<std::string>(settings.*member == value ? 1 : 0, "true");
             }});
    }

    /// Adds an option that is no single member.
    void add(Option<Settings> option) {
        if (option.group.empty()) option.group = group_;
        if (!option.frontends) option.frontends = frontends_;
        this->push_back(std::move(option));
    }

    /// Adds the options of a member.
    template <class Part>
    void include(Part Settings::* part,
                 const std::vector<Option<Part>>& options = Options<Part>::declared()) {
        for (const Option<Part>& option : options)
            add({option,
                 [part, set = option.set](Settings& settings, const std::string& text) {
                     set(settings.*part, text);
                 },
                 [part, get = option.get](const Settings& settings) { return get(settings.*part); }});
    }

    bool are_equal(const Settings& one, const Settings& other) const {
        return std::ranges::all_of(
            *this, [&](const Option<Settings>& option) { return option.get(one) == option.get(other); });
    }

private:
    std::string_view group_;
    unsigned frontends_ = 0;
};

}  // namespace framelane
