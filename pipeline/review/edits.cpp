#include "pipeline/review/edits.hpp"

#include <algorithm>

namespace framelane::review {

std::vector<Box> Edits::boxes_at(int64_t frame, Size size, Size first_size) const {
    std::vector<Box> boxes;
    const auto add_box = [&](const Box& box, std::optional<Size> stated) {
        boxes.push_back(rescaled(box, stated.value_or(first_size), size));
        if (!stated && size != first_size) boxes.push_back(box);
    };
    for (const Mask& mask : masks) add_box(mask.box, mask.size);
    for (const DrawnBox& hide : hides)
        if (const auto box = hide.at(frame)) add_box(*box, hide.size);
    return boxes;
}

Edits Edits::without_uncovering() const {
    Edits rest = *this;
    rest.keeps.clear();
    rest.dismissals.clear();
    // A join hides the gap that it fills, and may rest on a split.
    if (joins.empty()) rest.splits.clear();
    return rest;
}

void Edits::add(const Edits& other) {
    const auto append = [&]<class Edit>(std::vector<Edit> Edits::* kind) {
        for (const Edit& edit : other.*kind)
            if (std::ranges::count(this->*kind, edit) == 0) (this->*kind).push_back(edit);
    };
    append(&Edits::keeps);
    append(&Edits::splits);
    append(&Edits::joins);
    append(&Edits::hides);
    append(&Edits::masks);
    append(&Edits::mutes);
    append(&Edits::dismissals);
}

}  // namespace framelane::review
