// What is known of the usual labels.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "pipeline/base/names.hpp"

namespace framelane {

/// The classes of the COCO data set (Lin et al., 2014), in the order that detectors have them.
// clang-format off
inline constexpr std::array<std::string_view, 80> coco_classes{
    "person", "bicycle", "car", "motorcycle", "airplane", "bus", "train",
    "truck", "boat", "traffic light", "fire hydrant", "stop sign", "parking meter", "bench",
    "bird", "cat", "dog", "horse", "sheep", "cow", "elephant",
    "bear", "zebra", "giraffe", "backpack", "umbrella", "handbag", "tie",
    "suitcase", "frisbee", "skis", "snowboard", "sports ball", "kite", "baseball bat",
    "baseball glove", "skateboard", "surfboard", "tennis racket", "bottle", "wine glass", "cup",
    "fork", "knife", "spoon", "bowl", "banana", "apple", "sandwich",
    "orange", "broccoli", "carrot", "hot dog", "pizza", "donut", "cake",
    "chair", "couch", "potted plant", "bed", "dining table", "toilet", "tv",
    "laptop", "mouse", "remote", "keyboard", "cell phone", "microwave", "oven",
    "toaster", "sink", "refrigerator", "book", "clock", "vase", "scissors",
    "teddy bear", "hair drier", "toothbrush",
};
// clang-format on

/// The same by COCO's own ids, which start at 1 and have gaps. A gap is named by its number.
inline std::vector<std::string> coco_classes_by_id() {
    constexpr std::array gaps{0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
    std::vector<std::string> names(coco_classes.begin(), coco_classes.end());
    for (const int gap : gaps) names.insert(names.begin() + gap, std::to_string(gap));
    return names;
}

/// Whether two labels mean one class, also where PASCAL VOC or MOTChallenge has another word than COCO.
inline bool is_same_class(std::string_view a, std::string_view b) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> synonyms{
        {{"pedestrian", "person"},
         {"aeroplane", "airplane"},
         {"motorbike", "motorcycle"},
         {"sofa", "couch"},
         {"diningtable", "dining table"},
         {"pottedplant", "potted plant"},
         {"tvmonitor", "tv"}}};
    const auto in_coco = [&](std::string_view label) {
        for (const auto& [other, own] : synonyms)
            if (is_same_name(label, other)) return own;
        return label;
    };
    return a == b || is_same_name(in_coco(a), in_coco(b));
}

/// Detectors waver between these, and often give one van two of them.
inline bool is_vehicle(std::string_view label) {
    return std::ranges::any_of(std::array{"car", "truck", "bus", "van"},
                               [&](const char* vehicle) { return is_same_name(label, vehicle); });
}

/// COCO has hardly any car from straight above, so its detectors take one for some other smooth, rigid thing.
inline bool resembles_a_car_from_above(std::string_view label) {
    return std::ranges::any_of(
        std::array{"airplane", "boat",          "book",         "bottle",    "cell phone",
                   "cup",      "keyboard",      "laptop",       "microwave", "mouse",
                   "oven",     "parking meter", "refrigerator", "remote",    "sink",
                   "suitcase", "toaster",       "toilet",       "tv",        "vase"},
        [&](const char* thing) { return is_same_name(label, thing); });
}

inline bool is_cycle(std::string_view label) {
    return is_same_name(label, "bicycle") || is_same_name(label, "motorcycle") ||
           is_same_name(label, "motorbike");
}

/// Whether detectors give one thing either name.
inline bool are_kindred(std::string_view a, std::string_view b) {
    return a == b || (is_vehicle(a) && is_vehicle(b)) || (is_cycle(a) && is_cycle(b));
}

}  // namespace framelane
