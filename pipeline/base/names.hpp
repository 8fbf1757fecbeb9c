#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace framelane {

/// Whether two names differ at most in case, and in `_` for a space.
bool is_same_name(std::string_view a, std::string_view b);

/// A list such as `person car traffic_light`. Where it has commas, only they part the names.
class Names {
public:
    Names() = default;
    explicit Names(std::string_view text);

    const std::vector<std::string>& list() const { return names_; }
    /// Reads back as the same list.
    std::string text() const;
    /// An empty list admits every name.
    bool admits(std::string_view name) const;

    bool operator==(const Names&) const = default;

private:
    std::vector<std::string> names_;
};

}  // namespace framelane
