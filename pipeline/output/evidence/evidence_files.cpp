#include "pipeline/output/evidence/evidence_files.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "pipeline/base/text.hpp"
#include "pipeline/base/value_forms.hpp"
#include "pipeline/output/timed_name.hpp"

namespace framelane {
namespace {

/// The buffer holds what comes before an event, so there is a limit.
double parse_clip_seconds(const std::string& text) {
    constexpr double longest = 300;
    const auto bare = parse_number(text.substr(0, text.find_last_not_of("s ") + 1));
    const double seconds = bare ? *bare : parse_duration(text);
    if (seconds < 0 || seconds > longest)
        throw UsageError(fmt::format("it must be from 0s to 5m, got {}", text));
    return seconds;
}

/// Returns them with spaces between.
std::string parse_event_types(std::string text) {
    std::ranges::replace(text, ',', ' ');
    std::istringstream words(text);
    std::string types;
    for (std::string word; words >> word; types += (types.empty() ? "" : " ") + word)
        if (std::ranges::count(event_type_names, word) == 0)
            throw UsageError(unknown_name("type of event", word, event_type_names));
    if (types.empty()) throw UsageError("name a type of event, such as crossing");
    return types;
}

}  // namespace

void EvidenceSettings::declare(Options<EvidenceSettings>& options) {
    const ValueForm<double> seconds{OptionType::time, parse_clip_seconds, forms::time().print};
    options.begin_group("Evidence", frontend::reader);
    options.add(&EvidenceSettings::before, seconds,
                {.name = "clip_before",
                 .placeholder = "TIME",
                 .help = "How much of a clip comes before its event (default: 5s)",
                 .needs = {"clips"}});
    options.add(&EvidenceSettings::after, seconds,
                {.name = "clip_after",
                 .placeholder = "TIME",
                 .help = "How much comes after it (default: 5s)",
                 .needs = {"clips"}});
    options.add(&EvidenceSettings::types,
                ValueForm<std::string>{OptionType::text, parse_event_types, std::identity{}},
                {.name = "clip_on",
                 .placeholder = "TYPES",
                 .help = "The events that get a clip and a snapshot, such as crossing,enter (default: those "
                         "of lines and zones, and covered)",
                 .needs = {"clips", "snapshots"}});
}

bool EvidenceSettings::wants(const SceneEvent& event) const {
    if (types.empty()) return !event.stage_id.empty() || event.type == SceneEvent::Type::covered;
    return std::ranges::any_of(types, [&](const std::string& some) {
        return fmt::format(" {} ", some).find(fmt::format(" {} ", event.type_name())) != std::string::npos;
    });
}

void EvidenceFiles::check_name(const SinkSettings& settings) {
    if (settings.path.filename().native().find("{time}") == std::string::npos)
        throw UsageError(fmt::format(
            "{}: each event gets a file, so put {{time}} into the file's name, as in clips/{{time}}{}",
            settings.name(), settings.path.extension().string()));
}

RecordFile EvidenceFiles::create(const SceneEvent& event) {
    const std::filesystem::path& pattern = context_.settings.path;
    const double seconds =
        event.clock ? std::chrono::duration<double>(event.clock->time_since_epoch()).count() : event.time;
    const std::string time = time_in_name(std::llround(std::floor(seconds)), event.clock.has_value());
    if (std::exchange(last_time_, time) != time) number_ = 0;
    std::filesystem::path path;
    // The events of an earlier run name their files, so those must stay where they are.
    do {
        const std::string own = ++number_ == 1 ? time : fmt::format("{}_{}", time, number_);
        path = pattern.parent_path() / with_field(pattern.filename(), "{time}", own);
    } while (context_.input.live && is_present(path));
    RecordFile file = context_.files.create(path);
    if (is_marked_) mark_as_ours(path, pattern, Ownership::unfinished);
    return file;
}

void EvidenceFiles::complete(const std::filesystem::path& file) const {
    if (std::error_code ignored; file_size(file, ignored) == 0)
        remove(file, ignored);
    else if (is_marked_)
        mark_as_ours(file, context_.settings.path, Ownership::whole);
}

}  // namespace framelane
