#pragma once

#include "pipeline/output/report/backdrop.hpp"
#include "pipeline/output/report/traces.hpp"

namespace framelane::report {

/// What a report shows on the picture.
struct Scene {
    Backdrop backdrop;
    Traces traces;
    Size size;  ///< Of the source frame.
    std::vector<Outline> outlines;
};

/// The heat map and the paths, side by side. `number` is one that no other scene on the page has.
std::string scene_html(const Scene& scene, size_t number);

}  // namespace framelane::report
