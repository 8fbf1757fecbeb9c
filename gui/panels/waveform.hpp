#pragma once

#include "gui/panels/timeline_lanes.hpp"

namespace framelane::gui {

/// 0 if there is no sound to show.
float waveform_height(const Session& session);

/// Lets the user hear it, with a little before and after.
void play_around(Session& session, const review::Mute& mute);

/// The sound around the frame that is shown, close enough to tell words apart. Mutes are dragged on it.
class Waveform {
public:
    bool bleeps = false;  ///< New mutes get a tone.

    /// `whole` is where the timeline above has all of the input. It needs a soundtrack.
    void draw(Session& session, const TimeAxis& whole, float top);

private:
    struct Drag {
        double from;
        std::optional<size_t> mute;  ///< The one whose other end is being moved.
        bool has_moved = false;
    };

    void move_window(const Session& session, Range whole, double pointed);
    void drag(Session& session, const TimeAxis& axis);
    void draw_menu(Session& session);

    double start_ = 0, length_ = 20;  // Of the part that is shown, in seconds.
    double last_now_ = -1;
    std::optional<Drag> drag_;
    size_t in_menu_ = 0;
};

}  // namespace framelane::gui
