#include "pipeline/frame/frame.hpp"
#include <utility>
#include "kernels/error.hpp"

namespace framelane {

const Picture& Frame::picture(Backend& backend) {
    return is_replaced_ ? current_.picture : original(backend);
}

const Picture& Frame::decoded_picture(Backend& backend) {
    if (!original_.picture) original_.picture = decoded().make_picture(backend);
    return original_.picture;
}

const Picture& Frame::original(Backend& backend) {
    check_source_is_free();
    return decoded_picture(backend);
}

const SourceFrame& Frame::planes() const {
    check_source_is_free();
    return decoded();
}

void Frame::check_source_is_free() const {
    if (is_withheld_ && is_replaced_) throw Error("the source of a redacted frame may not be shown");
}

void Frame::withhold_source() {
    if (std::exchange(is_withheld_, true)) return;
    auto bare = std::make_shared<SourceFrame>(*source_);
    bare->pixels = {};
    bare->planes_owner = nullptr;
    bare->precomputed = nullptr;
    if (!replaced_source_) replaced_source_ = source_;
    source_ = std::move(bare);
    stage_outputs.clear();
    states_before.clear();
    attachments = {};
}

void Frame::convert_to_yuv420(Backend& backend, RgbaToYuv420 conversion, const YuvMatrix& matrix) {
    const Size size = conversion.src.size;
    const YuvPlanes<uint8_t>* samples = decoded().plain_420();
    if (samples != nullptr && samples->y.size == size && size.width % 2 == 0 && size.height % 2 == 0 &&
        samples->matrix == matrix && !is_gray()) {
        conversion.original = decoded_picture(backend).as<uint32_t>();
        conversion.decoded = *samples;
        conversion.has_black_covers = has_black_covers;
    }
    backend.for_each_pixel(half_size(size), conversion);
}

const Picture& Frame::luma(Backend& backend) {
    Picture& luma = (is_replaced_ ? current_ : original_).luma;
    if (!luma)
        luma = !is_replaced_ && decoded().has_luma_plane() ? planes().make_luma(backend)
                                                           : to_gray(backend, picture(backend));
    return luma;
}

void Frame::set_picture(Picture picture, const std::optional<Mapping>& mapping) {
    current_ = {std::move(picture), {}};
    is_replaced_ = true;
    mapping_ = mapping;
}

void Frame::restore_source() {
    check_source_is_free();
    current_ = {};
    is_replaced_ = false;
    mapping_ = Mapping{};
}

void Frame::replace_source(SourcePointer replacement) {
    if (replacement != replaced_source_) original_ = {};
    replaced_source_ = std::move(replacement);
}

void Frame::go_on_from(const StageOutput& output) {
    replace_source(output.replaced_source);
    if (output.picture) set_picture(output.picture, output.mapping);
    static_cast<Annotations&>(*this) = output.annotations;
}

StageOutput Frame::output_of(const std::string& stage_id) const {
    return {stage_id, current_.picture, mapping_, {}, is_withheld_ ? nullptr : replaced_source_};
}

Frame Frame::after_stages(size_t count) const {
    Frame earlier(source_);
    if (count > 0) earlier.go_on_from(stage_outputs.at(count - 1));
    if (earlier.replaced_source_ == replaced_source_) earlier.original_ = original_;
    if (count == 0) return earlier;
    earlier.stage_outputs.assign(stage_outputs.begin(), stage_outputs.begin() + count);
    earlier.times.assign(times.begin(), times.begin() + count);
    earlier.states_before = states_before;
    for (const Report& report : reports)
        if (std::ranges::count(earlier.stage_outputs, report.stage_id, &StageOutput::stage_id) > 0)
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
