#include "pipeline/chain/step.hpp"

#include "kernels/error.hpp"

namespace framelane {

void HostStep::report(std::string_view name, FieldValue value) {
    auto& reports = frame_.reports;
    auto own = std::ranges::find(reports, stage_id_, &Report::stage_id);
    if (own == reports.end()) own = reports.insert(own, {stage_id_, {}});
    own->fields.push_back({name, std::move(value)});
}

void HostStep::draw(Outline outline) {
    outline.stage_id = stage_id_;
    frame_.outlines.push_back(std::move(outline));
}

void HostStep::emit(SceneEvent event) {
    event.stage_id = stage_id_;
    event.place_at(source());
    const auto seen = std::ranges::find(frame_.detections, event.track, &Detection::track);
    if (event.track && seen != frame_.detections.end()) event.box = seen->box;
    frame_.events.push_back(std::move(event));
}

void HostStep::show(CounterState counter_state) {
    counter_state.stage_id = stage_id_;
    for (SceneEvent& event : counter_state.closing_events) {
        event.stage_id = stage_id_;
        event.place_at(source());
    }
    frame_.counter_states.push_back(std::move(counter_state));
}

void MeasureStep::require(bool is_declared, std::string_view need) {
    if (!is_declared) throw Error("the stage's needs() must ask for " + std::string(need));
}

Backend& MeasureStep::backend() const {
    context_.used_device = true;
    return context_.backend;
}

Backend& MeasureStep::backend_for_pixels() const {
    require(context_.needs.pixels, "pixels");
    return backend();
}

const Mapping& MeasureStep::mapping() const {
    if (!has_mapping())
        throw Error("positions in a mosaic have no place in the source; put 'source' before this stage");
    return *frame().mapping();
}

const std::vector<Detection>& MeasureStep::detections() const {
    require(context_.needs.waits_for_results(), "results");
    return frame().detections;
}

const Attachments& MeasureStep::attachments() const {
    require(context_.needs.waits_for_results(), "results");
    return frame().attachments;
}

void Step::replace(Picture picture) {
    std::optional<Mapping> map = frame().mapping();
    if (map && picture.size != size()) map = map->showing(box_of(size()), picture.size);
    replace(std::move(picture), map);
}

void Step::replace(Picture picture, const std::optional<Mapping>& mapping) {
    require(context_.needs.pixels, "pixels");
    frame().set_picture(std::move(picture), mapping, context_.stage_id);
}

void Step::replace_samples(Samples samples) {
    replace_stored(stored().with(std::move(samples)), std::optional(frame().mapping()));
}

void Step::replace_stored(StoredPicture picture, const std::optional<Mapping>& mapping) {
    require(context_.needs.pixels, "pixels");
    frame().set_stored(std::move(picture), mapping);
}

void Step::replace_luma(Picture new_luma) {
    replace(is_gray() ? std::move(new_luma) : with_luma(backend(), picture(), luma(), new_luma));
}

void Step::restore_source() {
    frame().restore_source();
}

Annotations& Step::annotations() {
    require(context_.needs.waits_for_results(), "results");
    return frame();
}

// These wait for the host's phase, so that they follow what earlier stages still have to add.
void Step::report(std::string_view name, FieldValue value) {
    then([name, value = std::move(value)](HostStep& host) mutable { host.report(name, std::move(value)); });
}

void Step::draw(Outline outline) {
    then([outline = std::move(outline)](HostStep& host) mutable { host.draw(std::move(outline)); });
}

void Step::emit(SceneEvent event) {
    then([event = std::move(event)](HostStep& host) mutable { host.emit(std::move(event)); });
}

void Step::show(CounterState counter_state) {
    then([counter_state = std::move(counter_state)](HostStep& host) mutable {
        host.show(std::move(counter_state));
    });
}

Frame& Step::frame_at(int distance) const {
    require(context_.needs.waits_for_results(), "results");
    require(distance >= 0 && distance <= frames_ahead(), "more frames_ahead");
    return *context_.frames[distance];
}

const Frame& Step::ahead(int distance) const {
    return frame_at(distance);
}

const Picture& Step::luma_ahead(int distance) const {
    return frame_at(distance).luma(backend_for_pixels());
}

}  // namespace framelane
