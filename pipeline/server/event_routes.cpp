#include "pipeline/server/event_routes.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "pipeline/base/text.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/output/events/event_store.hpp"

namespace framelane::server {
namespace {

int64_t event_id(std::string_view name, const std::string& text) {
    return std::llround(number_between(name, text, 0, 1e15, true));
}

ClockTime parse_since(std::string text) {
    constexpr double year_5000 = 1e11;
    if (parse_number(text)) return seconds_after({}, number_between("since", text, 0, year_5000));
    // The plus of a time zone arrives as a space unless it was escaped.
    if (text.find('T') != std::string::npos) std::ranges::replace(text, ' ', '+');
    if (const auto time = parse_clock_time(text)) return *time;
    throw UsageError("since takes a time such as 2026-03-01T08:00:00Z, or seconds since 1970");
}

std::vector<StoredEvent> find_events(const SitePlan& site, const EventQuery& query) {
    if (!is_present(site.spec.database)) return {};
    return EventStore(site.spec.database, EventStore::Access::read).find(query);
}

/// Once a camera hides, what it saved before is not shown either.
bool may_show(const SitePlan& site, const StoredEvent& event) {
    const auto camera = site.find(event.camera);
    return event.is_redacted || (camera && !ChainTraits(camera->chain).hides());
}

/// Returns an empty path if it is gone. The site's folder may have been moved since the event.
std::filesystem::path find_file(const SitePlan& site, const StoredEvent& event, const Json& fields,
                                const std::string& kind) {
    if (!fields.contains(kind)) return {};
    std::filesystem::path stated = fields.at(kind).get<std::string>();
    if (is_present(stated)) return stated;
    if (const auto camera = site.find(event.camera))
        for (const SinkSettings& sink : camera->settings.output.sinks)
            if (auto moved = sink.path.parent_path() / stated.filename();
                sink.is_evidence() && is_present(moved))
                return moved;
    return {};
}

}  // namespace

Json list_events(const SitePlan& site, const Request& request) {
    EventQuery query{request.parameter("camera"), request.parameter("type")};
    if (!query.type.empty() && std::ranges::count(event_type_names, query.type) == 0)
        throw UsageError(unknown_name("type of event", query.type, event_type_names));
    if (const std::string since = request.parameter("since"); !since.empty())
        query.since = parse_since(since);
    if (const std::string before = request.parameter("before"); !before.empty())
        query.before = event_id("before", before);
    if (const std::string limit = request.parameter("limit"); !limit.empty())
        query.limit = static_cast<int>(number_between("limit", limit, 1, max_events_per_page, true));

    Json events = Json::array();
    for (const StoredEvent& stored : find_events(site, query)) {
        Json& event = events.emplace_back(Json{{"id", stored.id}, {"camera", stored.camera}});
        event.update(Json::parse(stored.json));
        for (const std::string kind : {"snapshot", "clip"})
            if (may_show(site, stored) && !find_file(site, stored, event, kind).empty())
                event[kind + "_url"] = fmt::format("/api/events/{}/{}", stored.id, kind);
    }
    return events;
}

Response evidence_of(const SitePlan& site, const std::string& id, const std::string& kind) {
    static const Fields types{{".jpg", "image/jpeg"},       {".jpeg", "image/jpeg"},
                              {".mp4", "video/mp4"},        {".mov", "video/quicktime"},
                              {".mkv", "video/x-matroska"}, {".webm", "video/webm"}};
    const std::vector<StoredEvent> found = find_events(site, {.id = event_id("an event's id", id)});
    if (found.empty()) throw HttpError(404, "there is no such event");
    if (!may_show(site, found.front()))
        throw HttpError(403, "that was saved before the camera began to redact");
    const std::filesystem::path path = find_file(site, found.front(), Json::parse(found.front().json), kind);
    const auto type = types.find(lowercase(path.extension().string()));
    FileDescriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    if (type == types.end() || !file)
        throw HttpError(404, fmt::format("that event has no {}, or no longer", kind));
    return {.type = type->second, .file = std::move(file)};
}

}  // namespace framelane::server
