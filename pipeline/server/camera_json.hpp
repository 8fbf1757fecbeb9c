// What the API tells of cameras. None of it names an input, an output or a folder.
#pragma once

#include <nlohmann/json.hpp>

#include "pipeline/run/site/site.hpp"

namespace framelane::server {

using Json = nlohmann::ordered_json;

/// Its state and its counts.
Json camera_summary(const CameraView& camera);
/// The same, with its chain, its latest results, and what the page needs for its controls.
Json camera_details(const CameraView& camera);

/// Even a masked address may hold a secret in its path.
std::string without_addresses(std::string message);

}  // namespace framelane::server
