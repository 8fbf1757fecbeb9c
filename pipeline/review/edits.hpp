// What a reviewer has corrected by hand. Frames count from 0, and positions are source pixels.
#pragma once

#include <array>
#include <vector>

#include "pipeline/chain/parameter.hpp"
#include "pipeline/frame/source_frame.hpp"
#include "pipeline/review/drawn_box.hpp"
#include "pipeline/review/mute.hpp"

namespace framelane::review {

/// Edits name people by where they are, so that they outlive a new analysis with other ids.
struct Place {
    int64_t frame = 0;
    Point at;
    /// In a keep or a dismissal, it may tell a detection from others in that place.
    std::optional<Box> box;

    bool operator==(const Place&) const = default;
};

/// The video that edits were made for. The name is only for messages.
struct VideoIdentity {
    std::string name, digest;

    bool operator==(const VideoIdentity&) const = default;
};

/// A place that is hidden in every frame.
struct Mask {
    Box box;
    std::optional<Size> size;  ///< Of the picture that it lies in. A file of edits need not say.

    bool operator==(const Mask&) const = default;
};

struct Edits {
    std::optional<VideoIdentity> video;
    std::vector<Place> keeps;
    /// From each of these frames on, the track there is somebody else.
    std::vector<Place> splits;
    std::vector<std::array<Place, 2>> joins;
    std::vector<DrawnBox> hides;
    std::vector<Mask> masks;
    std::vector<Mute> mutes;
    std::vector<Place> dismissals;  ///< The detection there is no person.

    bool operator==(const Edits&) const = default;

    bool uncovers() const { return !keeps.empty() || !dismissals.empty(); }
    bool names_people() const { return uncovers() || !splits.empty() || !joins.empty(); }
    bool hides_anything() const { return !hides.empty() || !masks.empty(); }
    bool is_empty() const { return !names_people() && !hides_anything() && mutes.empty(); }

    /// The masks and the drawn boxes of that frame, in its pixels. One that states no size may be meant for
    /// this frame or for the input's first, so it is given both ways.
    std::vector<Box> boxes_at(int64_t frame, Size size, Size first_size) const;
    std::vector<Box> boxes_at(const SourceFrame& frame) const {
        return boxes_at(frame.index, frame.size, frame.first_size.value_or(frame.size));
    }

    /// Those of the edits that uncover nobody.
    Edits without_uncovering() const;
    /// Takes in the edits of another file for the same video.
    void add(const Edits& other);
};

}  // namespace framelane::review
