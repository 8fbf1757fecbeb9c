// Boxes to import over the sample, whose events are known.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/support/program.hpp"

namespace framelane::test {

/// In walks.csv, somebody new sets out every 5 frames, and walks 60 pixels a frame for 12 frames. Odd ones go
/// rightwards. Returns a chain with a line at x = 384, and a zone in which each stays for 4 frames.
inline std::string chain_of_walks(const Scratch& folder, int people, const std::string& label = "person") {
    std::string rows = "frame_from_0,id,x,y,width,height,label\n";
    for (int id = 1; id <= people; ++id)
        for (int step = 0; step < 12; ++step)
            rows += fmt::format("{},{},{},100,20,50,{}\n", 5 * (id - 1) + step, id,
                                60 * (id % 2 == 1 ? step : 11 - step) + 20, label);
    folder.write("walks.csv", rows);
    return R"(-p "import=file=walks.csv,resize=width=128,count,zone=keep=all:polygon='240 0 480 0 480 576 240 576'")";
}

inline std::vector<nlohmann::json> json_lines(const std::string& text) {
    std::vector<nlohmann::json> objects;
    for (const std::string& line : lines_of(text)) objects.push_back(nlohmann::json::parse(line));
    return objects;
}

}  // namespace framelane::test
