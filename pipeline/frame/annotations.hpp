// What stages leave in a frame for later stages, overlays and the viewer.
#pragma once

#include <memory>
#include <numbers>
#include <typeindex>
#include <vector>

#include "pipeline/frame/box.hpp"
#include "pipeline/frame/scene_event.hpp"

namespace framelane {

/// A line or polygon that a stage wants drawn, in source pixels.
struct Outline {
    std::string stage_id;
    std::vector<Point> points;
    bool closed = false;
    std::string caption;
    std::optional<int64_t> track;  ///< Set if the outline is that track's trail.
};

/// At most one value of each type. The frame carries them without knowing the types, and copies share them.
class Attachments {
public:
    /// Replaces an earlier value of that type.
    template <class T>
    void set(T value) {
        std::erase_if(entries_, [](const Entry& entry) { return entry.type == typeid(T); });
        entries_.push_back({typeid(T), std::make_shared<const T>(std::move(value))});
    }

    /// Null if no value of that type is attached.
    template <class T>
    const T* find() const {
        for (const Entry& entry : entries_)
            if (entry.type == typeid(T)) return static_cast<const T*>(entry.value.get());
        return nullptr;
    }

private:
    struct Entry {
        std::type_index type;
        std::shared_ptr<const void> value;
    };

    std::vector<Entry> entries_;
};

/// A place that has been hidden, in source pixels.
struct Cover {
    /// The detection that it hides, which may be held from a frame nearby.
    struct Cause {
        int64_t frame = 0;
        Box box;
        std::string label;
        std::optional<int64_t> track;

        bool operator==(const Cause&) const = default;
    };

    Box box;                     ///< With its padding.
    bool is_ellipse = false;     ///< The ellipse passes through the corners of `box`.
    std::optional<Cause> cause;  ///< A box that somebody drew has none.

    bool operator==(const Cover&) const = default;

    /// The box around all that is hidden.
    Box extent() const { return is_ellipse ? box.grown((std::numbers::sqrt2 - 1) / 2) : box; }

    bool contains(Point point) const {
        if (!is_ellipse) return box.contains(point);
        const Point centre = box.centre();
        return 2 * std::hypot((point.x - centre.x) / box.width, (point.y - centre.y) / box.height) <=
               std::numbers::sqrt2;
    }
};

struct Annotations {
    std::vector<Detection> detections;
    /// Further boxes where someone may be. They are no results, but `redact` hides them too.
    std::vector<Detection> tentative;
    /// What a reviewer drew. `redact` hides exactly these, whatever its classes and padding are.
    std::vector<Box> drawn;
    std::vector<Cover> covers;
    std::vector<Outline> outlines;
    std::vector<SceneEvent> events;
    std::vector<CounterState> counter_states;
    Attachments attachments;
    bool is_redacted = false;   ///< It has passed a stage that redacts, even if that found nothing to hide.
    bool lists_covers = false;  ///< The results are to have them.
    bool follows_hard_cut = false;  ///< It shows nothing of the frame before, so no cover reaches across.
    bool has_black_covers = false;  ///< Nothing may show through the picture's black.
};

}  // namespace framelane
