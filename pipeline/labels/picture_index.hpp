#pragma once

#include "pipeline/labels/dataset.hpp"

namespace framelane::labels {

/// Finds a picture's labels when the pictures come one by one. `bind` is for when all are known beforehand.
class PictureIndex {
public:
    explicit PictureIndex(Dataset dataset);
    PictureIndex(const PictureIndex&) = delete;
    PictureIndex& operator=(const PictureIndex&) = delete;

    const Dataset& dataset() const { return dataset_; }
    /// Null if the set does not list it. Throws `Error` if it has different labels under that name.
    const LabelledPicture* find(const std::string& file) const;

private:
    Dataset dataset_;
    std::multimap<std::string, const LabelledPicture*> by_name_, by_stem_;
};

}  // namespace framelane::labels
