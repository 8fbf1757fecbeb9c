#include "pipeline/input/decode/splitter.hpp"

#include "pipeline/input/decode/entry_points.hpp"

namespace framelane {

void Splitter::fill() {
    while (!has_ended_ && ahead_.size() < look_ahead) {
        AvPacket packet = read_();
        has_ended_ = !packet;
        if (packet) ahead_.push_back(std::move(packet));
    }
}

bool Splitter::can_cut() {
    fill();
    // Timestamps must tell each frame's side of the cut, so there may be no splice before it or near it.
    if (ahead_.size() < look_ahead || !has_mark(peek(0), Mark::entry_point) ||
        stamped_in_a_row_ < look_ahead || peek(0).pts <= latest_pts_)
        return false;
    for (size_t i = 1; i < ahead_.size(); ++i)
        if (peek(i).pts == AV_NOPTS_VALUE || peek(i).dts < peek(i - 1).dts) return false;
    return overlap() <= look_ahead / 2 + 1;
}

size_t Splitter::overlap() const {
    size_t count = ahead_.size();
    while (count > 0 && peek(count - 1).pts >= peek(0).pts) --count;
    return count;
}

AvPacket Splitter::take() {
    fill();
    if (ahead_.empty()) return nullptr;
    AvPacket packet = std::move(ahead_.front());
    ahead_.pop_front();
    stamped_in_a_row_ = packet->pts == AV_NOPTS_VALUE ? 0 : stamped_in_a_row_ + 1;
    latest_pts_ = std::max(latest_pts_, packet->pts);
    return packet;
}

}  // namespace framelane
