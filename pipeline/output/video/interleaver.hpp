#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Puts the packets of a video and of its sounds in the order of their times, so that all can be cut at one
/// key frame. Stream 0 is the video. Packets leave with their `stream_index` and `time_base` set.
class Interleaver {
public:
    /// The video waits for a sound that is behind by up to `patience` seconds.
    Interleaver(size_t streams, double patience) : queues_(streams), patience_(patience) {}

    /// Takes the packet's data.
    void push(AVPacket& packet, int stream, AVRational time_base) {
        AvPacket taken = make_packet();
        av_packet_move_ref(taken.get(), &packet);
        taken->stream_index = stream;
        taken->time_base = time_base;
        queues_.at(stream).push_back(std::move(taken));
    }

    /// Null if it cannot be told yet which is next. Once `has_ended`, null if none is left.
    AvPacket pop(bool has_ended) {
        const std::deque<AvPacket>& video = queues_.front();
        if (!has_ended && (video.empty() || awaits_sound())) return nullptr;
        const auto first = std::ranges::min_element(queues_, {}, [](const std::deque<AvPacket>& queue) {
            return queue.empty() ? std::numeric_limits<double>::infinity() : time_of(*queue.front());
        });
        if (first->empty()) return nullptr;
        AvPacket packet = std::move(first->front());
        first->pop_front();
        return packet;
    }

    static bool is_key_frame(const AVPacket& packet) {
        return packet.stream_index == 0 && (packet.flags & AV_PKT_FLAG_KEY) != 0;
    }

    /// A key frame counts from when it is shown, since the sound before that belongs to the frames before.
    static double time_of(const AVPacket& packet) {
        return seconds_of(is_key_frame(packet) ? packet.pts : packet.dts, packet.time_base);
    }

    /// Makes its times count from `origin`.
    static void shift(AVPacket& packet, double origin) {
        const int64_t ticks = std::llround(origin / av_q2d(packet.time_base));
        packet.pts -= ticks;
        packet.dts -= ticks;
    }

private:
    bool awaits_sound() const {
        const std::deque<AvPacket>& video = queues_.front();
        return std::ranges::any_of(queues_, [](const auto& queue) { return queue.empty(); }) &&
               time_of(*video.back()) - time_of(*video.front()) < patience_;
    }

    std::vector<std::deque<AvPacket>> queues_;
    double patience_;
};

}  // namespace framelane
