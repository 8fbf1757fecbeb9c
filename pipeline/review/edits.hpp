// What a reviewer has corrected by hand. Frames count from 0, and positions are source pixels.
#pragma once

#include <array>
#include <vector>

#include "pipeline/chain/parameter.hpp"
#include "pipeline/review/drawn_box.hpp"

namespace framelane::review {

/// Edits name people by where they are, so that they outlive a new analysis with other ids.
struct Place {
    int64_t frame = 0;
    Point at;

    bool operator==(const Place&) const = default;
};

/// The video that edits were made for. The name is only for messages.
struct VideoIdentity {
    std::string name, digest;

    bool operator==(const VideoIdentity&) const = default;
};

struct Edits {
    std::optional<VideoIdentity> video;
    std::vector<Place> keeps;
    /// From each of these frames on, the track there is somebody else.
    std::vector<Place> splits;
    std::vector<std::array<Place, 2>> joins;
    std::vector<DrawnBox> hides;
    std::vector<Box> masks;    ///< Hidden in every frame.
    std::vector<Range> mutes;  ///< In seconds.

    bool operator==(const Edits&) const = default;

    bool names_people() const { return !keeps.empty() || !splits.empty() || !joins.empty(); }
    bool hides_anything() const { return !hides.empty() || !masks.empty(); }
    bool is_empty() const { return !names_people() && !hides_anything() && mutes.empty(); }

    /// The masks, and the drawn boxes of that frame.
    std::vector<Box> boxes_at(int64_t frame) const {
        std::vector<Box> boxes = masks;
        for (const DrawnBox& hide : hides)
            if (const auto box = hide.at(frame)) boxes.push_back(*box);
        return boxes;
    }
};

}  // namespace framelane::review
