// What stages leave in a frame for later stages, overlays and the viewer.
#pragma once

#include <memory>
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

struct Annotations {
    std::vector<Detection> detections;
    /// Further boxes where someone may be. They are no results, but `redact` hides them too.
    std::vector<Detection> tentative;
    /// What a reviewer drew. `redact` hides exactly these, whatever its classes and padding are.
    std::vector<Box> drawn;
    std::vector<Box> covers;  ///< The places that have been hidden, with their padding.
    std::vector<Outline> outlines;
    std::vector<SceneEvent> events;
    std::vector<CounterState> counter_states;
    Attachments attachments;
    bool is_redacted = false;  ///< It has passed a stage that redacts, even if that found nothing to hide.
    bool has_black_covers = false;  ///< Nothing may show through the picture's black.
};

}  // namespace framelane
