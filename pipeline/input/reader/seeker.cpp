// Containers do not say which number a frame has. So entry points are noted with their numbers, and packets
// are counted to get beyond the last one known.
#include "pipeline/input/reader/seeker.hpp"

#include <utility>

namespace framelane {

bool has_reached(SeekTarget target, const FramePosition& position) {
    const bool is_on_screen_then =
        position.time >= target.time || position.time + position.duration > target.time + time_tolerance;
    return is_on_screen_then && position.index >= target.index;
}

SeekTarget Seeker::within_input(SeekTarget target) const {
    if (input_.end) target.time = std::min(target.time, *input_.end - 2 * time_tolerance);
    return target;
}

void Seeker::aim_at(SeekTarget target) {
    target_ = within_input(target);
    has_new_target_ = true;
}

bool Seeker::jump_if_due(bool is_at_end) {
    if (!std::exchange(has_new_target_, false)) return false;
    const SeekPoint* point = seek_points_.last_before(target_);
    const FramePosition& last = clock_.last();
    const int64_t next = clock_.next_index();
    const bool is_ahead =
        !is_at_end && next > 0 && (target_.index >= next || target_.time > last.time + last.duration);
    const bool skipping_pays = connection_.decoder().has_packet_per_frame() && target_.time > last.time + 2;
    if (is_ahead && !skipping_pays && (point == nullptr || point->index <= next)) return false;

    if (point != nullptr && connection_.decoder().land_on(point->packet)) {
        clock_.go_to(*point);
    } else {
        connection_.reopen();
        clock_.go_to_start();
    }
    landed_on_ = clock_.next_index();
    return true;
}

void Seeker::note(const AVFrame& frame, const FramePosition& position) {
    if (!notes_seek_points_) return;
    if (const auto key = connection_.decoder().key_of(frame)) add_seek_point(*key, position.index);
}

void Seeker::add_seek_point(const KeyPacket& key, int64_t index) {
    const double offset = clock_.offset().value_or(0);
    seek_points_.add({key, index, seconds_of(key.pts, connection_.demuxer().video().time_base) + offset,
                      offset, clock_.last().paused});
}

void Seeker::skip_ahead(const AVFrame& frame, const FramePosition& position) {
    // Where `--frames` ends is not known as a time, and must not be jumped over.
    const double seconds = std::max(input_.start, input_.frames ? 0 : target_.time) - position.time;
    if (position.index != landed_on_ || frame.pts == AV_NOPTS_VALUE || seconds <= 0) return;
    const double tick = av_q2d(connection_.demuxer().video().time_base);
    const auto ticks = static_cast<int64_t>(std::min(seconds / tick, 1e18));
    const auto on_key = [&](const KeyPacket& key, int64_t frames_after) {
        if (notes_seek_points_) add_seek_point(key, position.index + frames_after);
    };
    clock_.skip(connection_.decoder().skip_toward(frame.pts, av_sat_add64(frame.pts, ticks), on_key));
}

}  // namespace framelane
