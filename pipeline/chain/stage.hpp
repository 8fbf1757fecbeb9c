// The contract between a stage and the engine. docs/adding-a-stage.md shows how to write one.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "pipeline/base/log.hpp"
#include "pipeline/chain/hiding.hpp"
#include "pipeline/chain/parameter.hpp"
#include "pipeline/chain/step.hpp"

namespace framelane {

/// What a stage's first parameters describe together, in source pixels, so that it can be drawn by hand.
enum class Shape : uint8_t {
    none,
    rectangle,  ///< x, y, width and height, where a size of 0 reaches to the edge.
    line,       ///< x and y of each end.
    polygon,    ///< One list of x and y.
};

struct StageInfo {
    std::string_view name, group, help;
    std::string_view reports;  ///< Its result fields, for the reference page.
    Shape shape = Shape::none;
    /// The whole numbers that it reports are totals so far, which the summary repeats.
    bool reports_totals = false;
    /// It emits events, and shows a counter state.
    bool emits_events = false;
    /// It adds detections, which `redact` can then hide.
    bool detects = false;
    /// It works on what detectors found.
    bool reads_detections = false;
    /// It gives the detections their ids, so an analysis can end with it.
    bool tracks = false;
    /// Its first parameter names a neural network, which may have to be fetched.
    bool runs_network = false;
    /// Its picture comes from the source frame, whatever earlier stages did.
    bool reads_source = false;
    /// It changes the picture in a way that is meant to help a detector.
    bool prepares_picture = false;
    /// It reports, and leaves the picture as it is.
    bool only_measures = false;
    /// Other words that users may know it by, with a space between them.
    std::string_view synonyms;
};

/// The part of an input that a run has been through so far.
struct InputExtent {
    Size size,
        stored_size;  ///< Of the largest source frame, as it is shown and before its pixels are square.
    int64_t last_frame = 0;
    bool is_final = false;     ///< The run is over.
    bool reached_end = false;  ///< `last_frame` is the last of the whole input.
};

/// The labels that a detector gives.
struct Vocabulary {
    std::vector<std::string> labels;
    /// It could give no other. That is not so for a file of boxes, whose video may just lack a class.
    bool is_complete = true;
};

/// A stage with its parameters set. It may cache what it derives from them, but its results depend only on
/// what a step gives it. Each phase throws `Error` if it cannot work on the frame.
class Stage {
public:
    virtual ~Stage() = default;

    /// The answer never changes.
    virtual Needs needs() const { return {}; }

    /// Gets ready for a backend that is about to run it. It may be called again, and throws `Error`.
    virtual void load(Backend& /*backend*/) {}

    /// Whether the stage has a `measure` phase.
    virtual bool measures() const { return false; }
    /// A first look at each frame, which may always read the picture. What it attaches is there when `run`
    /// gets that frame or looks ahead to it, so `run` can use the device's results without waiting.
    virtual void measure(MeasureStep& /*step*/) {}

    /// Enqueues work and returns without waiting.
    virtual void run(Step& step) = 0;

    /// Takes the place of `run` for a frame that has its boxes but no picture, and whose results nobody
    /// reads. All that matters is what it remembers, and what it does to the boxes.
    virtual void preroll(Step& step) {
        if (!needs().pixels) run(step);
    }

    /// Tells of what does not stop a run but may spoil it. It is asked more than once, and may repeat itself.
    virtual void diagnose(const InputExtent& /*extent*/, const Log& /*log*/) const {}

    /// Says why its boxes cannot be the right ones for this input, or returns nothing. It is asked before
    /// each frame is written. A chain that hides then fails, and any other goes on with a warning.
    virtual std::string misfit(const InputExtent& /*extent*/) const { return ""; }

    /// A stage that detects overrides it.
    virtual Vocabulary vocabulary() const { return {}; }

    /// What has run its network, if it has one.
    virtual std::optional<Inference> inference() const { return std::nullopt; }
};

struct StageType : StageInfo {
    std::vector<Param> params;
    /// Takes an accepted value for each parameter. Throws `Error` if they do not go together.
    std::function<std::unique_ptr<Stage>(std::span<const Value>)> make;
    /// Set if the first parameter names code, which declares the others. It reads that file, and returns the
    /// type for the code as it is now, which is the same for the same code. Throws `Error`.
    const StageType& (*for_code)(const std::string& file) = nullptr;
    /// Set if the stage makes parts of the picture unrecognisable. It takes the same values as `make`.
    std::function<Hiding(std::span<const Value>)> hiding;
    /// Likewise if it needs the fields as they were decoded, and so belongs at the start of a chain.
    std::function<Deinterlacing(std::span<const Value>)> deinterlacing;
};

}  // namespace framelane
