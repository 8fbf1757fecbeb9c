#pragma once

#include <deque>
#include <mutex>

#include "pipeline/media/libav.hpp"

namespace framelane::media {

/// Carries an input's audio past the chain, still compressed, from the decode thread to the video writer.
class AudioFeed {
public:
    struct Packet {
        AvPacket data;
        double time, duration;  ///< In the seconds of `SourceFrame::time`.
    };

    explicit AudioFeed(const AVCodecParameters& codec) : codec_(allocated(avcodec_parameters_alloc())) {
        check(avcodec_parameters_copy(codec_.get(), &codec), "cannot copy the audio's format");
    }

    const AVCodecParameters& codec() const { return *codec_; }

    void add(Packet packet) {
        const std::lock_guard lock(mutex_);
        packets_.push_back(std::move(packet));
    }

    /// The packets that start before `time`.
    std::deque<Packet> take_before(double time) {
        const std::lock_guard lock(mutex_);
        std::deque<Packet> taken;
        for (; !packets_.empty() && packets_.front().time < time; packets_.pop_front())
            taken.push_back(std::move(packets_.front()));
        return taken;
    }

private:
    AvParameters codec_;
    std::mutex mutex_;
    std::deque<Packet> packets_;
};

}  // namespace framelane::media
