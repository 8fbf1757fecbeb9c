// A site's stored events, and their snapshots and clips.
#pragma once

#include "pipeline/server/camera_json.hpp"
#include "pipeline/server/http_server.hpp"

namespace framelane::server {

constexpr int max_events_per_page = 1000;

// These throw `HttpError`, or `UsageError` for a wrong query.

Json list_events(const SitePlan& site, const Request& request);
/// `kind` is "clip" or "snapshot".
Response evidence_of(const SitePlan& site, const std::string& id, const std::string& kind);

}  // namespace framelane::server
