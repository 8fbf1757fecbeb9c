// The contract between a stage and the engine. docs/adding-a-stage.md shows how to write one.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "pipeline/base/log.hpp"
#include "pipeline/chain/parameter.hpp"
#include "pipeline/frame/frame.hpp"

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
    /// It uses `Step::memory`, and so must see frames in order.
    bool has_memory = false;
    /// It reads detections or reports, so it waits until earlier stages have finished on the host.
    bool reads_results = false;
    /// If not, frames can wait for it without their pixels.
    bool reads_picture = true;
    Shape shape = Shape::none;
    /// The whole numbers that it reports are totals so far, which the summary repeats.
    bool reports_totals = false;
    /// It adds detections, which `redact` can then hide.
    bool detects = false;
    /// It makes parts of the picture unrecognisable.
    bool redacts = false;
    /// Its picture comes from the source frame, whatever earlier stages did.
    bool reads_source = false;
};

/// The part of an input that a run has been through so far.
struct Extent {
    Size size;  ///< Of the largest source frame.
    int64_t last_frame = 0;
    bool is_final = false;     ///< The run is over.
    bool reached_end = false;  ///< `last_frame` is the last of the whole input.
};

/// One stage's turn with one frame.
class Step {
public:
    using HostWork = std::function<void(Step&)>;

    Step(Backend& backend_to_use, Frame& frame_at_hand, const std::string& stage_id, bool with_details)
        : backend(backend_to_use), frame(frame_at_hand), keeps_details(with_details), stage_id_(stage_id) {}

    Backend& backend;
    Frame& frame;
    /// Whether a viewer may want to look inside the stage.
    bool keeps_details;
    /// The next frames, as far as the stage looks ahead, with the results of all earlier stages. There are
    /// fewer at the end of the input. They are only to be looked at.
    std::vector<Frame*> upcoming;

    const Picture& picture() const { return frame.picture(backend); }
    const Picture& luma() const { return frame.luma(backend); }
    /// For a picture that shows the same region as the last.
    void replace(Picture picture) const;
    /// Keeps a colour picture's chroma.
    void replace_luma(Picture luma) const;
    /// Throws `Error` after a mosaic.
    const Mapping& mapping() const;

    /// Runs `work` on the host once everything enqueued so far is done. Meanwhile the engine goes on with
    /// other frames. `work` must hold on to the memory that it reads; the stage itself outlives it.
    void then(HostWork work) { host_work_.push_back(std::move(work)); }

    /// `name` is a literal.
    void report(std::string_view name, decltype(Field::value) value) const;

    /// Adds it to the frame under this stage's id.
    void draw(Outline outline) const;

    /// What the stage remembered at the previous frame; null at the first, and after a seek.
    template <class T>
    const T* memory() const {
        return static_cast<const T*>(memory_.get());
    }
    /// For the next frame. Processing this frame again starts from the same memory as this time.
    template <class T>
    void remember(T value) {
        next_memory_ = std::make_shared<const T>(std::move(value));
    }

private:
    friend class Engine;

    const std::string& stage_id_;
    std::vector<HostWork> host_work_;
    std::shared_ptr<const void> memory_, next_memory_;
};

/// A stage with its parameters set. It may cache what it derives from them, but results depend only on the
/// frame, `Step::memory` and `Step::upcoming`.
class Stage {
public:
    virtual ~Stage() = default;
    /// Enqueues work and returns without waiting. Throws `Error` if it cannot work on this frame.
    virtual void run(Step& step) = 0;
    /// How many later frames it needs to see. More than 0 implies `reads_results`.
    virtual int look_ahead() const = 0;
    /// Tells of what does not stop a run but may spoil it. It is asked more than once, and may repeat itself.
    virtual void review(const Extent& /*extent*/, const Log& /*log*/) const {}
};

struct StageType : StageInfo {
    std::vector<Param> params;
    /// Takes an accepted value for each parameter. Throws `Error` if they do not go together.
    std::function<std::unique_ptr<Stage>(std::span<const Value>)> make;
};

/// In the order of the reference page.
std::span<const StageType* const> stage_types();

/// Throws `UsageError` with the nearest name.
const StageType& find_stage_type(std::string_view name);

namespace stages {

/// Each stage's file instantiates this for its struct; see stages/define.hpp.
template <class Definition>
const StageType& type_of();

}  // namespace stages
}  // namespace framelane
