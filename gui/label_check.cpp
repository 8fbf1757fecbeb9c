#include "gui/label_check.hpp"

namespace framelane::gui {

void LabelCheck::check(const Frame& frame) {
    const int64_t index = frame.source().index;
    match_ = evaluation::match_frame(labels_.at(index), frame.detections);
    if (!labels_.frames.empty() && index <= labels_.frames.rbegin()->first) tallies_[index] = match_.tally();
}

evaluation::Tally LabelCheck::total() const {
    evaluation::Tally sum;
    for (const auto& [index, tally] : tallies_) sum += tally;
    return sum;
}

}  // namespace framelane::gui
