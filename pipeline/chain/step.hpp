// A stage's turn with one frame. Each phase has a type of its own, with just what that phase may do.
//
// What depends on a stage's settings cannot be checked by the compiler: using something that `Needs` does not
// ask for throws `Error`.
#pragma once

#include <functional>
#include <span>

#include "pipeline/chain/needs.hpp"
#include "pipeline/frame/frame.hpp"

namespace framelane {

/// Whether frames carry every stage's output, and what else only a viewer shows.
enum class Details : uint8_t { drop, keep };

/// The phase on the host, after the device has done what the stage enqueued. It can only add results, because
/// later stages and frames may be under way already.
class HostStep {
public:
    HostStep(Frame& frame, const std::string& stage_id, Details details)
        : frame_(frame), stage_id_(stage_id), details_(details) {}

    const SourceFrame& source() const { return frame_.source(); }
    /// Whether a viewer may want to look inside the stage.
    bool keeps_details() const { return details_ == Details::keep; }

    /// Adds a field to the results, under this stage's id. `name` is a literal.
    void report(std::string_view name, FieldValue value);
    void add(Detection detection) { frame_.detections.push_back(std::move(detection)); }
    void draw(Outline outline);
    /// These two go to events, totals and reports, with this stage's id and this frame's time.
    void emit(SceneEvent event);
    void show(CounterState counter_state);
    /// Leaves a value of any type for later stages or the viewer.
    template <class T>
    void attach(T value) {
        frame_.attachments.set(std::move(value));
    }

private:
    Frame& frame_;
    const std::string& stage_id_;
    Details details_;
};

using HostWork = std::function<void(HostStep&)>;

/// What the engine gives a stage for one turn, and what the stage leaves for the engine.
struct StageContext {
    Backend& backend;
    /// The frame at hand, and then those that the stage looks ahead to.
    std::span<Frame* const> frames;
    Needs needs;
    Details details;
    std::shared_ptr<const void> state;
    std::string_view stage_id;

    std::shared_ptr<const void> next_state;
    std::vector<HostWork> host_work;
    std::shared_ptr<const SideWork> side_work;
    bool used_device = false;
};

/// The phase that enqueues work on the device, as far as it only reads the frame.
class MeasureStep {
public:
    explicit MeasureStep(StageContext& context) : context_(context) {}

    /// Enqueue work here, but do not wait for it.
    Backend& backend() const;
    bool keeps_details() const { return context_.details == Details::keep; }

    const SourceFrame& source() const { return frame().source(); }
    const Picture& picture() const { return frame().picture(backend_for_pixels()); }
    const Picture& luma() const { return frame().luma(backend_for_pixels()); }
    /// As it was before any stage, though deinterlaced if the chain does that.
    const Picture& original() const { return frame().original(backend_for_pixels()); }
    /// It is false only for a stage that has `Needs::only_paints`, or that needs no pixels.
    bool has_pixels() const { return frame().is_replaced() || source().has_pixels(); }
    /// What the picture is made from, upright. Its pixels may be deeper, and need not be square.
    const StoredPicture& stored() const { return frame().upright(backend_for_pixels()); }
    Size size() const { return frame().size(); }
    bool is_gray() const { return frame().is_gray(); }
    /// False after a mosaic, whose positions have no place in the source.
    bool has_mapping() const { return frame().mapping().has_value(); }
    /// Throws `Error` after a mosaic.
    const Mapping& mapping() const;
    /// What earlier stages found and attached. Both take `Needs::results`.
    const std::vector<Detection>& detections() const;
    const Attachments& attachments() const;

    /// Runs `work` on the host once everything enqueued so far is done. Meanwhile the engine goes on with
    /// other frames. `work` must hold on to the memory that it reads; the stage itself outlives it.
    void then(HostWork work) { context_.host_work.push_back(std::move(work)); }
    /// The same, once `side_work` is done too. A phase has at most one such.
    void then(std::shared_ptr<const SideWork> side_work, HostWork work) {
        context_.side_work = std::move(side_work);
        then(std::move(work));
    }

    /// What this phase remembered at the previous frame; null at the first, and after a seek. It takes
    /// `Needs::order`, or in `measure`, `Needs::measures_in_order`.
    template <class T>
    const T* state() const {
        require(context_.needs.order, "order");
        return static_cast<const T*>(context_.state.get());
    }
    /// For the next frame. Processing this frame again starts from the same memory as this time.
    template <class T>
    void set_state(T value) {
        require(context_.needs.order, "order");
        context_.next_state = std::make_shared<const T>(std::move(value));
    }

protected:
    Frame& frame() const { return *context_.frames.front(); }
    Backend& backend_for_pixels() const;
    static void require(bool is_declared, std::string_view need);

    StageContext& context_;
};

/// The phase that enqueues work on the device, and may change the frame.
class Step : public MeasureStep {
public:
    using MeasureStep::MeasureStep;

    /// For a picture that shows the same region as the last. The input's format is lost with these two.
    void replace(Picture picture);
    /// For a picture that shows another region, or with no mapping, a mosaic.
    void replace(Picture picture, const std::optional<Mapping>& mapping);
    /// The same two for what is made from `stored`, which keeps the format.
    void replace_samples(Samples samples);
    void replace_stored(StoredPicture picture, const std::optional<Mapping>& mapping);
    /// Keeps a colour picture's chroma.
    void replace_luma(Picture luma);
    void restore_source();
    /// For the same frame with other planes. Colour is then made only if something asks for it.
    void replace_source(SourcePointer replacement) { frame().replace_source(std::move(replacement)); }

    /// What earlier stages found, to be edited. It takes `Needs::results`.
    Annotations& annotations();
    /// These do as those of `HostStep`, for what is known without the device.
    void report(std::string_view name, FieldValue value);
    void draw(Outline outline);
    void emit(SceneEvent event);
    void show(CounterState counter_state);

    /// How many later frames can be seen. That is fewer than `Needs::frames_ahead` at the end of the input.
    int frames_ahead() const { return static_cast<int>(context_.frames.size()) - 1; }
    /// `Needs::frames_ahead`, or 0 where `Needs::low_latency` takes effect.
    int frames_expected() const { return context_.needs.frames_ahead; }
    /// A later frame as the earlier stages left it, or at a distance of 0, this one.
    const Frame& ahead(int distance) const;
    const Picture& luma_ahead(int distance) const;

private:
    Frame& frame_at(int distance) const;
};

}  // namespace framelane
