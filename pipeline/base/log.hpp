#pragma once

#include <exception>
#include <functional>
#include <string>

namespace framelane {

/// Where lines for the user go, without prefix or line end. Called from any thread.
struct Log {
    using Handler = std::function<void(const std::string&)>;

    /// The results may suffer, or the user should act.
    Handler warn = [](const std::string& /*line*/) {};
    /// All is well, but not done in the quickest or the expected way.
    Handler note = [](const std::string& /*line*/) {};

    Log with_prefix(const std::string& prefix) const {
        const auto prefixed = [&](const Handler& handler) -> Handler {
            return [handler, prefix](const std::string& line) { handler(prefix + line); };
        };
        return {prefixed(warn), prefixed(note)};
    }

    /// For work whose failure ends nothing else.
    template <class Work>
    void warn_if_fails(const Work& work) const {
        try {
            work();
        } catch (const std::exception& error) {
            warn(error.what());
        }
    }
};

}  // namespace framelane
