#include "pipeline/input/passthrough/sound_aligner.hpp"

#include <algorithm>
#include <cmath>

#include "pipeline/input/timeline.hpp"

namespace framelane {
namespace {

constexpr double smallest_jump = 0.1;
/// Sound that goes back further than this by itself has restarted its clock, and is not merely repeated.
constexpr double longest_overlap = 1;
/// A splice shows in the frames later than in the sound, by the muxer's skew and the decoder's delay.
constexpr double seconds_to_wait = 1.5;
constexpr int64_t frames_to_wait = 24;
constexpr size_t most_waiting_packets = 16384;
/// A decoder needs a little of what comes before the start.
constexpr double run_up = 0.1;

}  // namespace

void SoundAligner::add(AvPacket packet, std::optional<double> stamp, double duration) {
    has_had_sound_ = true;
    waiting_.push_back(
        {std::move(packet), stamp, duration, video_.time, video_.frames, video_.segments.size()});
    if (video_.segments.empty() && waiting_.size() > most_waiting_packets) waiting_.pop_front();
    update();
}

bool SoundAligner::has_reached(double time) const {
    if (waiting_.empty() || !waiting_.back().stamp || video_.segments.empty()) return end_ >= time;
    return *waiting_.back().stamp + video_.segments.back().offset >= time;
}

void SoundAligner::pass_on(bool at_once) {
    if (video_.segments.empty()) return;
    if (!offset_) offset_ = video_.segments.front().offset;
    for (; !waiting_.empty(); waiting_.pop_front()) {
        Waiting& packet = waiting_.front();
        const bool has_waited = video_.time > packet.video_time + seconds_to_wait &&
                                video_.frames > packet.video_frames + frames_to_wait;
        const bool may_wait = !has_waited && !at_once && waiting_.size() <= most_waiting_packets;
        if (jumps(packet)) {
            // Sound that outlasts its pictures must not be heard over those after the splice.
            if (segment_ + 1 < video_.segments.size()) feed_.drop_from(video_.segments[segment_ + 1].start);
            if (may_wait) return;
            resolve_jump(packet.stamp.value_or(0), has_waited || at_once);
        } else if (const size_t reached = segment_reached_by(packet); reached != segment_) {
            // This may yet be the old part's last sound, which a demuxer gives only once the next has begun.
            if (may_wait) return;
            if (!goes_back_soon()) {
                segment_ = reached;
                offset_ = video_.segments[reached].offset;
            }
        }
        place(std::move(packet));
    }
}

bool SoundAligner::jumps(const Waiting& packet) const {
    if (!packet.stamp) return false;
    const double time = *packet.stamp + offset_.value_or(0);
    if (end_) return std::abs(time - *end_) > smallest_jump;
    return video_.segments.size() > 1 || time > video_.time + seconds_to_wait ||
           time < video_.time - longest_overlap;
}

/// If the video's timestamps went back a little and the sound's do not, the sound must pause as long.
size_t SoundAligner::segment_reached_by(const Waiting& packet) const {
    size_t reached = segment_;
    double offset = offset_.value_or(0);
    for (size_t next = segment_ + 1; next < packet.segments; ++next) {
        const VideoClock::Segment& segment = video_.segments[next];
        if (end_ < segment.start) break;
        if (std::abs(segment.offset - offset) > Timeline::longest_pause) continue;
        reached = next;
        offset = segment.offset;
    }
    return reached;
}

bool SoundAligner::goes_back_soon() const {
    const auto goes_back = [](const Waiting& a, const Waiting& b) {
        return a.stamp && b.stamp && *b.stamp + smallest_jump < *a.stamp + a.duration;
    };
    return std::ranges::adjacent_find(waiting_, goes_back) != waiting_.end();
}

/// How far from that segment's frames a packet would lie.
double SoundAligner::distance_from(size_t segment, double stamp) const {
    const double time = stamp + video_.segments[segment].offset;
    const bool is_last = segment + 1 == video_.segments.size();
    const double end = is_last ? video_.time : video_.segments[segment + 1].start;
    return std::max({video_.segments[segment].start - time, time - end, 0.0});
}

void SoundAligner::resolve_jump(double stamp, bool video_is_near) {
    const size_t count = video_.segments.size();
    const size_t before = segment_;
    const bool goes_back = stamp + video_.segments[segment_].offset + smallest_jump < end_;
    if (goes_back && segment_ + 1 < count) ++segment_;
    for (size_t later = segment_ + 1; later < count; ++later)
        if (distance_from(later, stamp) < distance_from(segment_, stamp)) segment_ = later;
    offset_ = video_.segments[segment_].offset;

    const double time = stamp + *offset_;
    const bool restarts = goes_back && time + longest_overlap < end_ && segment_ == before;
    const bool leaps = video_.has_splices && video_is_near && time > video_.time + Timeline::longest_pause;
    if (end_ && (restarts || leaps)) offset_ = *end_ - stamp;
}

void SoundAligner::place(Waiting packet) {
    const double time = packet.stamp ? *packet.stamp + offset_.value_or(0) : end_.value_or(0);
    end_ = time + packet.duration;
    const double first_frame = video_.segments[segment_].start;
    if (*end_ < first_frame - (segment_ == 0 ? run_up : 0)) return;
    has_placed_sound_ = true;
    if (*end_ >= start_ - run_up) feed_.add({std::move(packet.data), time, packet.duration});
}

}  // namespace framelane
