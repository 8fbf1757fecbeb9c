#pragma once

#include <optional>

#include "pipeline/output/sink.hpp"

namespace framelane {

/// The parts of a URL, with their percent escapes undone.
struct Address {
    std::string scheme, host, path;
    std::optional<std::string> user, password;
    std::optional<int> port;
    bool has_query = false;  ///< Or a fragment.
};

/// Throws `UsageError`.
Address parse_address(const SinkSettings& settings);

}  // namespace framelane
