#pragma once

#include <map>

#include "pipeline/frame/annotations.hpp"
#include "pipeline/frame/mapping.hpp"
#include "pipeline/frame/report.hpp"
#include "pipeline/frame/source_frame.hpp"

namespace framelane {

/// A frame as one stage left it.
struct StageOutput {
    std::string stage_id;
    std::shared_ptr<const StoredPicture> picture;  ///< Null while it is still the source's.
    std::optional<Mapping> mapping;
    Annotations annotations;
    SourcePointer replaced_source;  ///< Null unless a stage has replaced the decoded planes.
};

/// What the first stages of a chain made of a frame, on the thread that decoded it.
struct PrecomputedStages {
    size_t stages;
    StageOutput last;
    std::vector<Report> reports;
    std::vector<StageTime> times;
    bool is_next_measured = false;  ///< The stage after those has had its `measure` phase.
};

/// What each stage remembers from one frame to the next. A value is never changed, only replaced.
using StageStates = std::map<std::string, std::shared_ptr<const void>>;

/// A frame on its way through the chain: the working picture, and the results so far.
class Frame : public Annotations {
public:
    explicit Frame(SourcePointer source) : source_(std::move(source)) {
        detections = source_->detections;
        tentative = source_->tentative;
        drawn = source_->drawn;
    }

    const SourceFrame& source() const { return *source_; }
    const SourcePointer& source_pointer() const { return source_; }

    /// As the decoder or the last stage has left it.
    const StoredPicture& stored() const { return current_.stored ? *current_.stored : decoded(); }
    /// These three are made from that on first use, so a chain that reads only luma never pays for colour.
    const Picture& picture(Backend& backend);
    const Picture& luma(Backend& backend);
    const StoredPicture& upright(Backend& backend);
    Size size() const { return stored().size; }
    /// The picture that `restore_source` brings back.
    const Picture& original(Backend& backend);
    /// What that is made from.
    const SourceFrame& original_frame() const;

    /// From here on, nothing gives the source's pixels or those of an earlier stage. `original`,
    /// `original_frame` and `restore_source` then throw `Error`, unless the picture is still the source's.
    void withhold_source();
    bool may_show_source() const { return !is_withheld_; }
    /// Runs `conversion`, whose result has `matrix`. Wherever its input equals the source's picture, it takes
    /// the decoded samples if they suit, so that what no stage has changed loses nothing.
    void convert_to_yuv420(Backend& backend, RgbaToYuv420 conversion, const YuvMatrix& matrix);
    /// The same for any format: `upright`, but with the decoded samples wherever it still shows them.
    StoredPicture upright_with_decoded_samples(Backend& backend);

    /// Whether a stage has replaced the picture.
    bool is_replaced() const { return current_.stored != nullptr; }
    bool is_gray() const { return stored().is_gray(); }
    /// Maps this picture to source pixels. Empty after a mosaic, which has no single mapping.
    const std::optional<Mapping>& mapping() const { return mapping_; }

    /// `maker` names what has made it, for an output that was to keep the input's format.
    void set_picture(Picture picture, const std::optional<Mapping>& mapping,
                     std::string_view maker = "a preview");
    /// For one that is made from `upright`.
    void set_stored(StoredPicture picture, const std::optional<Mapping>& mapping);
    void restore_source();
    /// From here on, pictures are made from these planes in place of the decoded ones.
    void replace_source(SourcePointer replacement);

    /// Takes over a stage's picture and annotations.
    void go_on_from(const StageOutput& output);
    /// The picture as it is now. The annotations are left out, as they may still await work on the host.
    StageOutput output_of(const std::string& stage_id) const;
    /// The frame as it was after the first `count` of `stage_outputs`.
    Frame after_stages(size_t count) const;
    /// The same picture and results at another time.
    Frame restamped(double time) const;

    std::vector<StageOutput> stage_outputs;  ///< Filled only by an engine that keeps details.
    std::vector<Report> reports;
    std::vector<StageTime> times;
    /// What the stages remembered when they met this frame, so that it can be processed again.
    StageStates states_before;

private:
    struct Pictures {
        std::shared_ptr<const StoredPicture> stored, upright;
        Picture picture, luma;
    };

    const SourceFrame& decoded() const { return replaced_source_ ? *replaced_source_ : *source_; }
    const Picture& decoded_picture(Backend& backend);
    const StoredPicture& decoded_upright(Backend& backend);
    void check_source_is_free() const;

    SourcePointer source_, replaced_source_;
    Pictures original_, current_;
    bool is_withheld_ = false;
    std::optional<Mapping> mapping_ = Mapping{};
};

}  // namespace framelane
