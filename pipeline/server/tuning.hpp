// What may be changed over HTTP.
#pragma once

#include "pipeline/chain/chain.hpp"

namespace framelane::server {

/// Returns why that parameter, which may be `enabled`, can be changed only in the site's file. It is empty if
/// the page may change it.
std::string lock_on(const Chain& chain, const StageSettings& stage, std::string_view param);

/// Applies `{"set": {"count.x1": 300}}`. Throws `UsageError`, and may then have applied a part.
void apply_patch(Chain& chain, const std::string& json);

}  // namespace framelane::server
