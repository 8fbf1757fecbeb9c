#include "pipeline/output/output_names.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/input/input_settings.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/output/sink.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

/// A field of printf or strftime, but not the start of a word as in "50%off" or "my%20file".
std::string percent_field_in(const std::string& part) {
    for (size_t start = part.find('%'); start != std::string::npos; start = part.find('%', start + 1)) {
        const size_t end = part.find_first_not_of("0123456789.-", start + 1);
        if (end == std::string::npos || std::isalpha(static_cast<unsigned char>(part[end])) == 0) continue;
        const bool starts_word = std::islower(static_cast<unsigned char>(part[end + 1])) != 0;
        const bool starts_extension = part[end - 1] == '.';
        if (!starts_extension && (!starts_word || part[start + 1] == '0'))
            return part.substr(start, end + 1 - start);
    }
    return "";
}

/// The text in one part of a path that other programs would replace, or nothing.
std::string pattern_in(std::string part, std::span<const std::string_view> placeholders) {
    for (const std::string_view known : placeholders)
        for (size_t at = part.find(known); at != std::string::npos; at = part.find(known))
            part.replace(at, known.size(), "_");
    if (std::string field = percent_field_in(part); !field.empty()) return field;
    if (const size_t open = part.find('{'), close = part.find('}', open); close != std::string::npos)
        return part.substr(open, close + 1 - open);
    for (const char* wildcard : {"##", "*"})
        if (part.find(wildcard) != std::string::npos) return wildcard;
    for (const char* protocol : {"file:", "pipe:", "http:", "https:", "rtsp:", "rtmp:", "udp:", "srt:"})
        if (part.starts_with(protocol)) return protocol;
    return part == "~" ? part : "";
}

/// Only the name of a still can number a sequence.
std::string without_sequence_number(const fs::path& file_name) {
    const auto pattern = SequencePattern::parse(file_name);
    return is_sequence({file_name}) ? pattern->file(1) : file_name;
}

}  // namespace

void check_output_name(const fs::path& name, const Log& log, std::span<const std::string_view> placeholders) {
    if (name.string().find("://") != std::string::npos)
        throw UsageError(SinkSettings{name}.name() +
                         " is a URL, but this output must be a file; give its path");

    std::string found = pattern_in(without_sequence_number(name.filename()), placeholders);
    std::error_code ignored;
    for (fs::path folder = name.parent_path();
         found.empty() && folder.has_relative_path() && !exists(folder, ignored);
         folder = folder.parent_path())
        found = pattern_in(folder.filename(), placeholders);
    if (!found.empty())
        log.warn(
            fmt::format("'{}' in {} is taken literally; only a picture's file name can be numbered, as in "
                        "%06d.png, and only 'process' fills in {{name}}, {{folder}} and {{number}}, or with "
                        "--segment {{segment}} and {{time}}",
                        found, name.string()));
}

}  // namespace framelane
