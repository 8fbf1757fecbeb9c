#include "pipeline/frame.hpp"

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

}  // namespace framelane
