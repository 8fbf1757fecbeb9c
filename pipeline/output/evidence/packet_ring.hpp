#pragma once

#include "pipeline/output/video/interleaver.hpp"

namespace framelane {

/// The last seconds of a video and its sound, from a key frame on. Packets are numbered as they come.
class PacketRing {
public:
    /// Takes them as an `Interleaver` gives them.
    void push(AvPacket packet) {
        // A camera that sends no key frames must not fill the memory.
        constexpr size_t most_bytes = 256 << 20;
        if (Interleaver::is_key_frame(*packet)) groups_.push_back({end(), Interleaver::time_of(*packet)});
        if (groups_.empty()) return;
        groups_.back().last_time = Interleaver::time_of(*packet);
        bytes_ += packet->size;
        packets_.push_back(std::move(packet));
        while (bytes_ > most_bytes) drop_group();
    }

    /// Keeps what it takes to show the picture at `time`, or after an outage, the next one.
    void drop_before(double time) {
        while (groups_.size() > 1 && (groups_[1].start <= time || groups_[0].last_time < time - 1))
            drop_group();
    }

    void clear() {
        while (!groups_.empty()) drop_group();
    }

    int64_t begin() const { return begin_; }
    int64_t end() const { return begin_ + std::ssize(packets_); }
    const AVPacket& at(int64_t number) const { return *packets_.at(number - begin_); }

private:
    /// From one key frame to the next.
    struct Group {
        int64_t first;
        double start, last_time = 0;
    };

    void drop_group() {
        groups_.pop_front();
        for (const int64_t next = groups_.empty() ? end() : groups_.front().first; begin_ < next; ++begin_) {
            bytes_ -= packets_.front()->size;
            packets_.pop_front();
        }
    }

    std::deque<AvPacket> packets_;
    std::deque<Group> groups_;
    int64_t begin_ = 0;
    size_t bytes_ = 0;
};

}  // namespace framelane
