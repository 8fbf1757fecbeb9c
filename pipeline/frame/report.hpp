// What a stage tells of a frame. Results and the viewer show any report without knowing the stage.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace framelane {

struct Field;

/// Named values that belong together, such as the track and the direction of one crossing.
using Record = std::vector<Field>;

using FieldValue = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>,
                                std::vector<Record>>;

struct Field {
    std::string_view name;  ///< A literal.
    FieldValue value;

    bool operator==(const Field& other) const { return name == other.name && value == other.value; }
};

struct Report {
    std::string stage_id;
    Record fields;

    bool operator==(const Report&) const = default;
};

struct StageTime {
    std::string stage_id;
    double milliseconds = 0;
};

}  // namespace framelane
