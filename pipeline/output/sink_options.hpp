// Each kind of sink declares its own settings, as a struct with a `declare`. They reach it as text, so that
// what describes a run need not know those structs.
#pragma once

#include <map>

#include "pipeline/base/option.hpp"

namespace framelane {

/// The values of the sinks' options that are not at their defaults, by name.
struct SinkValues : std::map<std::string, std::vector<std::string>, std::less<>> {
    template <class Settings>
    Settings get() const {
        Settings settings;
        for (const Option<Settings>& option : Options<Settings>::declared())
            if (const auto given = find(option.name); given != end())
                for (const std::string& text : given->second) option.set(settings, text);
        return settings;
    }

    /// Replaces the values of all the struct's options.
    template <class Settings>
    SinkValues& put(const Settings& settings) {
        for (const Option<Settings>& option : Options<Settings>::declared()) {
            erase(std::string(option.name));
            if (auto texts = option.get(settings); !texts.empty()) emplace(option.name, std::move(texts));
        }
        return *this;
    }
};

using SinkOptions = std::vector<Option<SinkValues>>;

/// Returns the options that these structs declare, for a sink's `options()`.
template <class... Settings>
SinkOptions options_of() {
    SinkOptions all;
    const auto add = [&]<class Own>(const Options<Own>& declared) {
        for (const Option<Own>& option : declared)
            all.push_back({option,
                           [&option](SinkValues& values, const std::string& text) {
                               Own settings = values.get<Own>();
                               option.set(settings, text);
                               values.put(settings);
                           },
                           [&option](const SinkValues& values) { return option.get(values.get<Own>()); }});
    };
    (add(Options<Settings>::declared()), ...);
    return all;
}

/// The settings of every sink that sends to an address.
struct NetworkSettings {
    std::string ca_file;

    static void declare(Options<NetworkSettings>& options);
};

/// The settings of every sink that adds events up over time.
struct PeriodSettings {
    std::optional<double> every;  ///< The seconds in a period.

    static void declare(Options<PeriodSettings>& options);
};

/// The settings of every sink whose oldest files or rows are deleted.
struct KeepSettings {
    std::optional<double> seconds;
    std::optional<int64_t> bytes;

    static void declare(Options<KeepSettings>& options);
    bool is_limited() const { return seconds || bytes; }
};

}  // namespace framelane
