#pragma once

#include "gui/panels/canvas.hpp"
#include "gui/review/pointing.hpp"

namespace framelane::gui {

/// Throws `Error` if what is done to people would have no effect.
review::Edits& edits_of_people(Session& session);

/// What the mouse and the keys do in a review. Each call needs a frame that is shown.
class ReviewTools {
public:
    bool is_active = false;           ///< The Review tab is in front.
    bool draws_mask = false;          ///< The next box that is dragged is a fixed mask.
    std::optional<double> mute_from;  ///< While a mute has its start, but not yet its end.

    /// The last item covers the picture, and `canvas` is that of the source frame. Returns whether it is
    /// using the mouse.
    bool edit(Session& session, const Canvas& canvas, bool may_use_mouse);
    /// The menu that a right click on the picture opens.
    void draw_menu(Session& session);
    /// The entries of a menu about a person of the latest review.
    void draw_person_menu(Session& session, const review::Person& person);
    /// A click on them, which completes a join if one was begun. Returns false if none was.
    bool complete_join(Session& session, const review::Person& person);

    void toggle_mute(Session& session, bool tone);
    bool has_selection(const Session& session) const { return shape_of(session, selected_).has_value(); }
    void select_drawn_box(size_t index) { selected_ = {Handle::Kind::drawn, index}; }
    void remove_selection(Session& session);
    /// Ends whatever has been begun.
    void cancel();

private:
    /// A drawn box or a mask, by its place among the edits.
    struct Handle {
        enum class Kind : uint8_t { none, drawn, mask };

        Kind kind = Kind::none;
        size_t index = 0;

        bool operator==(const Handle&) const = default;
    };

    struct Drag {
        Handle held;  ///< None for a new box.
        Point from;
        std::optional<Point> anchor;  ///< The corner that stays, unless the box is moved as a whole.
        bool has_moved = false;
    };

    std::optional<Box> shape_of(const Session& session, Handle handle) const;
    static std::vector<Handle> all_handles(const Session& session);
    Drag grab(const Session& session, const Canvas& canvas) const;
    Box dragged_box(const Session& session, Point pointer) const;
    void drop(Session& session, const Box& box);
    void click(Session& session, const Canvas& canvas);
    void draw_boxes(const Session& session, const Canvas& canvas) const;
    void draw_box_menu(Session& session);
    std::string instruction(const Session& session) const;

    Handle selected_;
    std::optional<Drag> drag_;
    std::optional<PersonTag> joining_, in_menu_;
    std::optional<review::DetectionAt> stray_in_menu_;
};

}  // namespace framelane::gui
