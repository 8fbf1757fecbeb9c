#pragma once

#include <string>
#include <vector>

namespace framelane::report {

struct BarChart {
    struct Group {
        std::string label;
        std::vector<double>
            values;  ///< One for each series. Without any, the group is shaded as having no video.
    };

    std::string title;
    std::vector<std::string_view> series;  ///< One or two names.
    std::vector<Group> groups;

    /// A figure with its caption, and the bars as SVG.
    std::string html() const;
};

}  // namespace framelane::report
