#pragma once

#include <deque>
#include <vector>

#include "pipeline/media/decoder.hpp"
#include "pipeline/media/demuxer.hpp"

namespace framelane::media {

/// A demuxer and its decoder: packets in, frames out in the order that they are shown.
class StreamDecoder {
public:
    /// `on_audio` gets the audio packets as they are met.
    StreamDecoder(Demuxer& demuxer, const std::optional<CudaHandles>& gpu,
                  std::function<void(AvPacket)> on_audio);

    /// Null at the end.
    AvFrame next();

    /// Call right after the first frame, whose timestamp is `origin`. Goes on at the last key frame at or
    /// before `target`, counting packets instead of decoding them; if their count might not be that of the
    /// frames, it stays where it is. Returns how many frames lie between the first and the next one.
    int64_t skip_toward(int64_t origin, int64_t target);

    /// Reads on for audio alone until `enough` says so, which it is asked after each packet.
    void read_audio_until(const std::function<bool()>& enough);

    bool take_damage();

private:
    AvPacket read_video();
    AvFrame decode();
    void fall_back_to_software();
    bool has_packet_per_frame() const;

    Demuxer& demuxer_;
    std::function<void(AvPacket)> on_audio_;
    std::unique_ptr<Decoder> decoder_;
    bool trying_gpu_;
    bool started_ = false;
    std::vector<AvPacket> opening_;  ///< What was sent before the first frame came.
    std::deque<AvPacket> held_;      ///< Read, but still to be sent.
    AvFrame landed_on_;
};

}  // namespace framelane::media
