#include "pipeline/run/playback/seekable_reader.hpp"

namespace framelane {
namespace {

InputSettings for_viewing(InputSettings input) {
    input.will_seek = true;
    input.paces_bursts = true;
    input.prefers_embedded_video = true;
    return input;
}

size_t frames_to_keep(Size size) {
    constexpr int64_t pixels_to_keep = 1 << 27;
    return std::clamp<int64_t>(pixels_to_keep / size.area(), 2, 64);
}

}  // namespace

SeekableReader::SeekableReader(InputSettings input, const Backend& backend, Log log, std::stop_token stop)
    : decoder_(for_viewing(std::move(input)), backend, std::move(log), std::move(stop)) {}

SourcePointer SeekableReader::take(std::chrono::milliseconds timeout) {
    if (next_ < recent_.size()) return recent_[next_++];
    SourcePointer frame = decoder_.take(timeout);
    if (!frame) return nullptr;
    recent_.push_back(frame);
    while (recent_.size() > frames_to_keep(frame->size)) recent_.pop_front();
    next_ = recent_.size();
    return frame->index >= first_wanted_ ? frame : nullptr;
}

bool SeekableReader::seek(SeekTarget target) {
    if (!decoder_.info().is_seekable()) return false;
    jump(target, 0);
    return true;
}

bool SeekableReader::rewind(const SourceFrame& frame, int count) {
    const auto kept = std::ranges::find(recent_, frame.index, &SourceFrame::index);
    const bool is_seekable = decoder_.info().is_seekable();
    if (kept != recent_.end() && (kept - recent_.begin() >= count || !is_seekable)) {
        next_ = std::max<ptrdiff_t>(kept - recent_.begin() - count, 0);
        first_wanted_ = 0;
        return true;
    }
    if (!is_seekable) return false;
    // Who steps back once will do so again, and these frames have to be decoded anyway.
    const int64_t wanted = frame.index - count, spare = static_cast<int64_t>(frames_to_keep(frame.size)) / 4;
    jump({.index = wanted - spare}, wanted);
    return true;
}

void SeekableReader::jump(SeekTarget target, int64_t first_wanted) {
    decoder_.seek(target);
    recent_.clear();
    next_ = 0;
    first_wanted_ = first_wanted;
}

}  // namespace framelane
