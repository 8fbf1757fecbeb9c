// Keeping passwords and tokens out of all that is shown or stored. Cameras name their secrets in every
// imaginable way, so whatever is not known to be harmless is masked.
#pragma once

#include <string>
#include <string_view>

namespace framelane {

struct InputSettings;

/// A URL or a mistyped one, with `***` for each secret. A file's name stays as it is.
std::string masked_url(const std::string& url);

/// The only form of an input's name that may be shown or stored.
inline std::string display_name(const std::string& name) {
    return name == "-" ? "standard input" : masked_url(name);
}

/// The value of one of FFmpeg's input options, or `***`.
std::string masked_option(std::string_view key, const std::string& value);

/// For a library's message about `input`, which may quote its secrets or other URLs.
std::string without_secrets(std::string text, const InputSettings& input);

}  // namespace framelane
