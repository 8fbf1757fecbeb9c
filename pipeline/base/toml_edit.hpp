// Changing single values of a TOML text, and leaving its comments and layout as they are.
//
// TOML has many ways to write one table. Each function tries the few edits that could suit, and takes the
// first after which the text reads as it should.
#pragma once

#include <string>
#include <vector>

namespace framelane {

/// The keys that lead from the root to a value.
using TomlPath = std::vector<std::string>;

// `text` is valid TOML. These throw `Error` if no edit suits.

/// Replaces or adds a value. `value` is TOML too. The table that is to hold it exists.
void put_toml_value(std::string& text, const TomlPath& path, const std::string& value);
/// Removes a value, or all those of a table. A section's header stays.
void erase_toml_values(std::string& text, const TomlPath& path);

}  // namespace framelane
