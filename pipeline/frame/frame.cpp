#include "pipeline/frame/frame.hpp"

#include <utility>

#include "kernels/error.hpp"
#include "kernels/recoloring.hpp"

namespace framelane {

const Picture& Frame::picture(Backend& backend) {
    if (!is_replaced()) return decoded_picture(backend);
    if (!current_.picture) current_.picture = current_.stored->make_picture(backend);
    return current_.picture;
}

const StoredPicture& Frame::upright(Backend& backend) {
    return is_replaced() ? *current_.stored : decoded_upright(backend);
}

const StoredPicture& Frame::decoded_upright(Backend& backend) {
    if (!original_.upright)
        original_.upright = std::make_shared<const StoredPicture>(decoded().upright(backend));
    return *original_.upright;
}

const Picture& Frame::decoded_picture(Backend& backend) {
    if (!original_.picture) original_.picture = decoded().make_picture(backend);
    return original_.picture;
}

const Picture& Frame::original(Backend& backend) {
    check_source_is_free();
    return decoded_picture(backend);
}

const SourceFrame& Frame::original_frame() const {
    check_source_is_free();
    return decoded();
}

void Frame::check_source_is_free() const {
    if (is_withheld_ && is_replaced()) throw Error("the source of a redacted frame may not be shown");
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
    const bool has_own = stored().has_planes();
    const YuvPlanes<uint8_t>* samples = (has_own ? stored() : decoded()).plain_420();
    if (samples != nullptr && samples->y.size == size && size.width % 2 == 0 && size.height % 2 == 0 &&
        samples->matrix == matrix && !is_gray()) {
        conversion.original = (has_own ? picture(backend) : decoded_picture(backend)).as<uint32_t>();
        conversion.decoded = *samples;
        conversion.has_black_covers = has_black_covers;
    }
    backend.for_each_pixel(half_size(size), conversion);
}

StoredPicture Frame::upright_with_decoded_samples(Backend& backend) {
    const StoredPicture& own = upright(backend);
    if (own.has_planes() || own.is_gray() || !own.converted_by.empty() || !decoded().has_planes()) return own;
    const StoredPicture& source = decoded_upright(backend);
    if (source.size != own.size || !source.shows_without_loss()) return own;
    const ByEdits edits{picture(backend).as<uint32_t>(), decoded_picture(backend).as<uint32_t>(),
                        has_black_covers};
    StoredPicture result = source.with(recolored(backend, source, source.format.coding, 8, edits));
    result.field_order = own.field_order;
    return result;
}

const Picture& Frame::luma(Backend& backend) {
    Picture& luma = (is_replaced() ? current_ : original_).luma;
    // The colour picture is kept for others, where luma has to be made from it.
    if (!luma)
        luma = stored().has_luma_plane() ? stored().make_luma(backend) : to_gray(backend, picture(backend));
    return luma;
}

void Frame::set_picture(Picture picture, const std::optional<Mapping>& mapping, std::string_view maker) {
    StoredPicture next = StoredPicture::of(std::move(picture));
    next.format = stored().format;
    next.converted_by = stored().converted_by.empty() ? maker : stored().converted_by;
    set_stored(std::move(next), mapping);
}

void Frame::set_stored(StoredPicture picture, const std::optional<Mapping>& mapping) {
    current_ = {std::make_shared<const StoredPicture>(std::move(picture))};
    mapping_ = mapping;
}

void Frame::restore_source() {
    check_source_is_free();
    current_ = {};
    mapping_ = Mapping{};
}

void Frame::replace_source(SourcePointer replacement) {
    if (replacement != replaced_source_) original_ = {};
    replaced_source_ = std::move(replacement);
}

void Frame::go_on_from(const StageOutput& output) {
    replace_source(output.replaced_source);
    if (output.picture) {
        current_ = {output.picture};
        mapping_ = output.mapping;
    }
    static_cast<Annotations&>(*this) = output.annotations;
}

StageOutput Frame::output_of(const std::string& stage_id) const {
    return {stage_id, current_.stored, mapping_, {}, is_withheld_ ? nullptr : replaced_source_};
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
