#include "pipeline/labels/picture_index.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"

namespace framelane::labels {

PictureIndex::PictureIndex(Dataset dataset) : dataset_(std::move(dataset)) {
    for (const Split& split : dataset_.splits)
        for (const LabelledPicture& picture : split.pictures)
            for (const std::string& name : {picture.name, picture.other_name}) {
                by_name_.emplace(name, &picture);
                by_stem_.emplace(picture.stem_of(name), &picture);
            }
}

const LabelledPicture* PictureIndex::find(const std::string& file) const {
    const auto [first, end] = by_name_.contains(file)
                                  ? by_name_.equal_range(file)
                                  : by_stem_.equal_range(std::filesystem::path(file).stem());
    if (first == end) return nullptr;
    for (auto other = first; other != end; ++other)
        if (other->second->boxes != first->second->boxes)
            throw Error(fmt::format(
                "{} has different labels for several pictures named like {}; name the labels of one split",
                dataset_.name, file));
    return first->second;
}

}  // namespace framelane::labels
