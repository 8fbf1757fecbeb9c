#pragma once

#include "gui/code_document.hpp"
#include "gui/file_chooser.hpp"
#include "gui/panels/shape_editor.hpp"
#include "gui/panels/waveform.hpp"
#include "gui/presenter.hpp"
#include "gui/review/edit_list.hpp"
#include "gui/review/gallery.hpp"
#include "gui/review/portrait_textures.hpp"
#include "gui/review/review_tools.hpp"
#include "gui/session.hpp"
#include "gui/window.hpp"
#include "pipeline/input/camera/cameras.hpp"

namespace framelane::gui {

/// How the picture is looked at. It outlasts a change of the picture's size.
struct Viewpoint {
    double zoom = 1;         ///< 1 fits the window.
    Point centre{0.5, 0.5};  ///< As fractions of the picture.
    double split = 0.5;      ///< As a fraction of the window.
    bool holds_split = false, wants_actual_size = false;
};

/// What can be opened without typing.
struct RecentInputs {
    std::string sample;
    std::vector<std::string> recent;
    std::vector<Camera> cameras;
    std::vector<std::filesystem::path> unsaved;
    std::string address;  ///< As far as it has been typed.

    /// It asks the devices and the disk, so not in every frame.
    void look();
};

struct StagePicker {
    bool wants_to_open = false;
    std::string search;
    int chosen = 0;
    std::string added;  ///< The id of a new stage that is still to be scrolled to.
};

struct CodeEditor {
    std::optional<CodeDocument> document;  ///< Empty while the editor is closed.
    std::string problem;                   ///< Why the last save did not reach the chain.
    int example = 0;                       ///< The one that a new kernel starts from.
    bool wants_focus = false, wants_save = false;
};

/// Everything that the panels work on.
struct Workspace {
    Workspace(Window& own_window, ViewerSettings settings, const Backend& backend, const Log& log)
        : window(own_window),
          session(std::move(settings), backend, log),
          picture(backend, session.notices.log()),
          before(backend, {}),
          hog(backend, {}),
          device(std::string(backend.name()) + ": " + backend.description()) {}

    Window& window;
    Session session;
    Presenter picture, before, hog;
    std::string device;
    FileChooser chooser;
    StagePicker stage_picker;
    CodeEditor editor;
    ShapeEditor shapes;
    ReviewTools review_tools;
    Waveform waveform;
    EditList edit_list;
    Gallery gallery;
    PortraitTextures portraits;
    int64_t strip_frame = -1;  ///< The one that the strip of people has last scrolled to.
    Viewpoint viewpoint;
    RecentInputs offers;
    bool shows_panels = true, wants_help = false, wants_review = false, was_redaction = false;
    bool wants_wall = false, shows_choices = false, had_choices = false;
};

}  // namespace framelane::gui
