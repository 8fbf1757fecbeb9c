#pragma once

#include "pipeline/run/site/site.hpp"

namespace framelane::server {

/// In Prometheus's text format.
std::string metrics_text(const Site& site);

}  // namespace framelane::server
