// The report as HTML. It has no script, and refers to nothing outside itself.
#pragma once

#include "pipeline/output/report/history.hpp"

namespace framelane::report {

/// One input's part of the page.
struct Section {
    std::string html;
    Totals totals;
};

/// `scene` is HTML, and may be empty.
Section section_for(const std::string& input, const History& history, const std::string& scene);

/// The sections are by their inputs' numbers.
std::string page_html(const std::map<size_t, Section>& sections);

}  // namespace framelane::report
