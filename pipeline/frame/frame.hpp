#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "pipeline/frame/box.hpp"
#include "pipeline/frame/mapping.hpp"
#include "pipeline/frame/source_frame.hpp"

namespace framelane {

struct Crossing {
    int64_t track = 0;
    bool forward = false;

    bool operator==(const Crossing&) const = default;
};

struct Field {
    std::string_view name;
    std::variant<bool, int64_t, double, std::vector<int64_t>, std::vector<double>, std::vector<Crossing>>
        value;

    bool operator==(const Field&) const = default;
};

/// What one stage found in one frame.
struct Report {
    std::string stage_id;
    std::vector<Field> fields;

    bool operator==(const Report&) const = default;
};

struct StageTime {
    std::string stage_id;
    double milliseconds = 0;
};

/// A line or polygon that a stage wants drawn, in source pixels.
struct Outline {
    std::string stage_id;
    std::vector<Point> points;
    bool closed = false;
    std::string caption;
    std::optional<int64_t> track;  ///< If it is the trail of one.
};

struct HogDetails;

/// What a stage leaves in a frame for the eye.
struct Annotations {
    std::vector<Detection> detections;
    /// Further boxes where someone may be. They are no results, but `redact` hides them too.
    std::vector<Detection> unreported;
    std::vector<Outline> outlines;
    std::shared_ptr<const HogDetails> hog;  ///< Only if the engine keeps details.
};

/// A frame as one stage left it.
struct StageOutput {
    std::string stage_id;
    Picture picture;  ///< None stands for the source's.
    std::optional<Mapping> mapping;
    Annotations annotations;
};

/// What the first stages of a chain made of a frame, in another engine.
struct PrecomputedStages {
    size_t stages;
    StageOutput last;
    std::vector<Report> reports;
    std::vector<StageTime> times;
};

/// What each stage with memory keeps between frames. A value is never changed, only replaced.
using Memories = std::map<std::string, std::shared_ptr<const void>>;

/// A frame on its way through the chain: the working picture, and the results so far.
class Frame : public Annotations {
public:
    explicit Frame(SourcePointer source) : source_(std::move(source)) {}

    const SourceFrame& source() const { return *source_; }
    const SourcePointer& source_pointer() const { return source_; }

    /// These two are made on first use, so a chain that reads only luma never pays for colour.
    const Picture& picture(Backend& backend);
    const Picture& luma(Backend& backend);
    Size size() const { return edited_ ? current_.picture.size : source_->size; }
    bool is_gray() const { return edited_ ? current_.picture.channels == 1 : source_->is_gray(); }
    /// A mosaic has none.
    const std::optional<Mapping>& mapping() const { return mapping_; }

    void set_picture(Picture picture, const std::optional<Mapping>& mapping);
    void restore_source();

    void go_on_from(const StageOutput& output);
    /// Without annotations, which are complete only once the host's work is done.
    StageOutput output_of(const std::string& stage_id) const;
    /// As it was after the first `count` of `stage_outputs`.
    Frame after_stages(size_t count) const;
    /// Its picture, annotations and reports at another time.
    Frame restamped(double time) const;

    std::vector<StageOutput> stage_outputs;  ///< Only if the engine keeps details.
    std::vector<Report> reports;
    std::vector<StageTime> times;
    /// What the stages remembered when they met this frame, so that it can be processed again.
    Memories memories_before;

private:
    struct Pictures {
        Picture picture, luma;
    };

    SourcePointer source_;
    Pictures original_, current_;
    bool edited_ = false;
    std::optional<Mapping> mapping_ = Mapping{};
};

}  // namespace framelane
