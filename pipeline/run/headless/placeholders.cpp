#include "pipeline/run/headless/placeholders.hpp"

#include <algorithm>
#include <array>

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/output/output_names.hpp"

namespace framelane {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> placeholders{"{name}", "{folder}", "{number}"};
using Values = std::array<std::string, placeholders.size()>;

struct InputNames {
    std::string name, folder;
};

/// For what is no file, and so may hold anything.
std::string plain(std::string text) {
    std::ranges::replace_if(
        text,
        [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '-'; },
        '_');
    return text;
}

/// Some cameras take their password in the path. Other tokens there stay, because they tell cameras apart.
std::string without_password(std::string path) {
    for (size_t at = path.find('='); at != std::string::npos; at = path.find('=', at + 1)) {
        const size_t start = path.find_last_of("&;/", at) + 1;
        const std::string key = lowercase(path.substr(start, at - start));
        for (const char* word : {"pas", "pw", "pin", "jwt", "token", "secret", "key", "auth", "sig"})
            if (key.find(word) != std::string::npos) path.replace(at + 1, path.find('&', at) - at - 1, "***");
    }
    return path;
}

/// People leave '@' and '/' in passwords unescaped. So they end at the last '@', unless that lies in a value
/// behind a whole host.
size_t credentials_length(const std::string& url) {
    const size_t path = url.find_first_of("/?");
    const size_t port = url.find_last_not_of("0123456789", path - 1);
    const size_t colon = url.find(':', url.rfind('@', path) + 1);
    const bool has_host =
        path != std::string::npos && (colon > path || colon == port || url.find(']') < path);
    return url.rfind('@', has_host ? url.find('=', path) : std::string::npos) + 1;
}

InputNames origin_of_url(std::string url) {
    url.erase(0, url.find("://") + 3);
    url.erase(0, credentials_length(url));
    url.erase(std::min(url.find_first_of("?#"), url.size()));
    url = without_password(url);
    url.erase(url.find_last_not_of('/') + 1);
    const std::string host = plain(url.substr(0, url.find('/')));
    return {url.find('/') == std::string::npos ? host : plain(fs::path(url).stem()), host};
}

InputNames origin_of(const std::string& input) {
    std::error_code ignored;
    if (input == "-") return {"stdin", "stdin"};
    const bool is_present = fs::exists(input, ignored);
    if (!is_present && input.find("://") != std::string::npos) return origin_of_url(input);
    fs::path path = fs::absolute(input, ignored).lexically_normal();
    if (!is_present && SequencePattern::parse(path))
        return {path.parent_path().filename(), path.parent_path().parent_path().filename()};
    if (!path.has_filename()) path = path.parent_path();
    return {is_present ? path.stem().string() : plain(path.stem()), path.parent_path().filename()};
}

/// In one pass, so that a value is never taken for a placeholder.
fs::path filled(std::string_view pattern, const Values& values) {
    std::string text;
    while (!pattern.empty()) {
        const auto* found = std::ranges::find_if(
            placeholders, [&](std::string_view one) { return pattern.starts_with(one); });
        const bool is_literal = found == placeholders.end();
        text += is_literal ? pattern.substr(0, 1) : values.at(found - placeholders.begin());
        pattern.remove_prefix(is_literal ? 1 : found->size());
    }
    return text;
}

Values values_for(const std::string& input, std::string number, const std::string& name) {
    const InputNames origin = origin_of(input);
    Values values{name.empty() ? origin.name : name, origin.folder, std::move(number)};
    // As a folder, "" or ".." would lead out of the one that the user named.
    for (std::string& value : values)
        if (value.find_first_not_of('.') == std::string::npos || value == "-") value = "_";
    return values;
}

void fill_in_files(StageSettings& stage, const std::string& input, const std::string& camera) {
    for (size_t i = 0; i < stage.values.size(); ++i) {
        if (!stage.params()[i].is_path(stage.values[i])) continue;
        auto& name = std::get<std::string>(stage.values[i]);
        if (std::error_code ignored; !fs::exists(name, ignored))
            name = filled(name, values_for(input, "{number}", camera));
    }
}

}  // namespace

bool is_for_all_inputs(const SinkSettings& sink) {
    return !sink.shows_pictures() && sink.content != Content::results &&
           filled(sink.path.string(), {}) == sink.path;
}

void require_placeholders(const OutputSettings& output) {
    std::vector<SinkSettings> all = output.sinks;
    if (!output.summary.empty()) all.push_back({output.summary});
    for (const SinkSettings& sink : all)
        if (filled(sink.path.string(), {}) == sink.path && !is_for_all_inputs(sink))
            throw UsageError(
                sink.name() +
                " cannot take several inputs; put {name} into each output's name, as in out/{name}.jsonl");
}

std::string short_name_of(const std::string& input) {
    const InputNames origin = origin_of(display_name(input));
    return plain_name(input.find("://") != std::string::npos && origin.name != origin.folder
                          ? origin.folder + "_" + origin.name
                          : origin.name);
}

void check_output_names(const OutputSettings& output, const Log& log) {
    for (const SinkSettings& sink : output.sinks) {
        std::vector known(placeholders.begin(), placeholders.end());
        const bool has_plain_folder = std::ranges::none_of(sink.path.parent_path(), names_segments);
        if (sink.is_segmented() && has_plain_folder) known.insert(known.end(), {"{segment}", "{time}"});
        if (sink.is_evidence() && has_plain_folder) known.emplace_back("{time}");
        if (!is_address(sink.path)) check_output_name(sink.path, log, known);
    }
    if (!output.summary.empty()) check_output_name(output.summary, log, placeholders);
}

OutputSettings outputs_for(OutputSettings output, const std::string& input, size_t number,
                           const std::string& name) {
    const Values values = values_for(input, std::to_string(number), name);
    // In a picture's name, a value must not be read as a sequence's number.
    Values for_pictures = values;
    for (std::string& value : for_pictures)
        if (SequencePattern::parse(value)) std::ranges::replace(value, '%', '_');
    // In an address, it must not be read as a query, a host or a wildcard.
    Values for_addresses = values;
    for (std::string& value : for_addresses) value = plain_name(value);
    for (SinkSettings& sink : output.sinks)
        sink.path = filled(sink.path.string(), is_address(sink.path)               ? for_addresses
                                               : sink.content == Content::pictures ? for_pictures
                                                                                   : values);
    output.summary = filled(output.summary.string(), values);
    return output;
}

Chain chain_for(Chain chain, const std::string& input, const std::string& name) {
    for (StageSettings& stage : chain) fill_in_files(stage, input, name);
    return chain;
}

bool depends_on_input(const StageSettings& stage) {
    return chain_for({stage}, "-").front() != stage;
}

}  // namespace framelane
