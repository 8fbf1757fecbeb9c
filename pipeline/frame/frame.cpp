#include "pipeline/frame/frame.hpp"

namespace framelane {

const Picture& Frame::picture(Backend& backend) {
    if (edited_) return current_.picture;
    if (!original_.picture) original_.picture = source_->make_picture(backend);
    return original_.picture;
}

const Picture& Frame::luma(Backend& backend) {
    Picture& luma = (edited_ ? current_ : original_).luma;
    if (!luma)
        luma = !edited_ && source_->has_luma_plane() ? source_->make_luma(backend)
                                                     : to_gray(backend, picture(backend));
    return luma;
}

void Frame::set_picture(Picture picture, const std::optional<Mapping>& mapping) {
    current_ = {std::move(picture), {}};
    edited_ = true;
    mapping_ = mapping;
}

void Frame::restore_source() {
    current_ = {};
    edited_ = false;
    mapping_ = Mapping{};
}

void Frame::go_on_from(const Tap& tap) {
    if (tap.picture) set_picture(tap.picture, tap.mapping);
    static_cast<Findings&>(*this) = tap.findings;
}

Tap Frame::tap(const std::string& stage_id) const {
    return {stage_id, current_.picture, mapping_, {}};
}

Frame Frame::after_stages(size_t count) const {
    Frame earlier(source_);
    earlier.original_ = original_;
    if (count == 0) return earlier;
    earlier.go_on_from(taps.at(count - 1));
    earlier.taps.assign(taps.begin(), taps.begin() + count);
    earlier.times.assign(times.begin(), times.begin() + count);
    earlier.memories_before = memories_before;
    for (const Report& report : reports)
        if (std::ranges::count(earlier.taps, report.stage_id, &Tap::stage_id) > 0)
            earlier.reports.push_back(report);
    return earlier;
}

Frame Frame::restamped(double time) const {
    auto source = std::make_shared<SourceFrame>(*source_);
    source->time = time;
    Frame result = *this;
    result.source_ = std::move(source);
    return result;
}

}  // namespace framelane
