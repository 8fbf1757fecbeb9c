// Looking inside a finished frame. None of it changes the frame's results.
#pragma once

#include <chrono>

#include "pipeline/frame/frame.hpp"

namespace framelane {

enum class HogView : uint8_t { none, heat_map, glyphs };

struct Inspection {
    /// Whose output is shown. The chain's if no running stage has this id.
    std::string stage_id;
    bool input_instead = false;
    std::optional<PyramidKind> pyramid;
    /// Also gives the input of that stage, or of the chain.
    bool with_before = false;
    bool with_histogram = false;
    HogView hog = HogView::none;
    double glyph_level = 0.5;  ///< From 0 for the finest level to 1 for the coarsest.

    bool operator==(const Inspection&) const = default;
};

/// A colour picture, and where it lies in the source frame.
struct Layer {
    Picture rgba;
    Mapping mapping;
};

/// All work on it is done.
struct ShownFrame {
    Frame frame;   ///< At the end of the chain.
    Frame view;    ///< At the place that is inspected.
    Picture rgba;  ///< Of `view`.
    std::optional<Layer> before, hog;
    /// 256 counts each: luma, and for a colour picture red, green and blue.
    std::vector<Array<uint32_t>> histograms;
    /// From when it could have been on screen: its arrival, its time in a file, or the command that led to
    /// it.
    std::chrono::steady_clock::time_point wanted_since;

    /// What a snapshot or a recording takes. Looking inside a redaction never saves the original.
    const Frame& for_output() const { return frame.is_redacted ? frame : view; }
};

/// `frame` is from an engine on `backend` that keeps details.
ShownFrame inspect(Backend& backend, Frame frame, const Inspection& inspection);

}  // namespace framelane
