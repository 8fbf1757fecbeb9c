#pragma once

#include "pipeline/frame/scene_event.hpp"

namespace framelane {

/// Tells when a camera keeps sending one picture, or one that shows nothing. It looks at a small copy of the
/// source twice a second.
class TamperWatch {
public:
    explicit TamperWatch(const Backend& backend) : backend_(backend.fork()) {}

    /// Call it for each frame. Returns what has begun or ended.
    std::vector<SceneEvent> add(const SourceFrame& frame);

    bool is_frozen() const { return frozen_.is_on; }
    bool is_covered() const { return covered_.is_on; }

private:
    /// It turns on or off once its cause has been there, or away, for long enough.
    struct Alarm {
        SceneEvent::Type begins, ends;
        double seconds_to_begin, seconds_to_end;
        bool is_on = false;
        std::optional<double> differs_since;
        double began = 0;

        void advance(bool has_cause, const SourceFrame& frame, std::vector<SceneEvent>& events);
    };

    Picture thumbnail_of(const SourceFrame& frame);

    std::unique_ptr<Backend> backend_;
    std::optional<double> last_look_, usual_detail_;
    Picture still_;  // The first of the pictures that have all been alike.
    Alarm frozen_{SceneEvent::Type::frozen, SceneEvent::Type::unfrozen, 20, 0};
    Alarm covered_{SceneEvent::Type::covered, SceneEvent::Type::uncovered, 5, 2};
};

}  // namespace framelane
