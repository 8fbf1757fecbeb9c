#pragma once

#include <deque>
#include <vector>

#include "pipeline/input/decode/decoder.hpp"
#include "pipeline/input/decode/entry_points.hpp"
#include "pipeline/input/demux/demuxer.hpp"

namespace framelane {

/// A demuxer and its decoder: packets in, frames out in the order that they are shown.
class StreamDecoder {
public:
    /// `on_side_packet` gets the packets of other side streams as they are met, and if the input's settings
    /// say so, copies of the video's.
    StreamDecoder(Demuxer& demuxer, const std::optional<CudaHandles>& gpu,
                  std::function<void(AvPacket)> on_side_packet);

    /// Null at the end.
    AvFrame next();
    /// Whether the stream's rate counts fields. Call it before the first frame, which it may have to decode.
    bool begins_with_fields();

    /// The packet of a frame just returned, if decoding could begin there.
    std::optional<KeyPacket> key_of(const AVFrame& frame) const;
    /// Makes that packet's frame the next. If it returns false, this decoder is of no further use.
    bool land_on(const KeyPacket& key);

    /// Gets a key frame that is passed over, and how many frames after the origin it is.
    using OnKey = std::function<void(const KeyPacket&, int64_t)>;
    /// Call right after the first frame or the one landed on, whose timestamp is `origin`. Goes on at the
    /// last key frame at or before `target`, counting packets instead of decoding them, if
    /// `has_packet_per_frame`. Returns how many frames lie between the origin and the next one.
    int64_t skip_toward(int64_t origin, int64_t target, const OnKey& on_key);
    bool has_packet_per_frame() const;

    /// Reads on for those side streams alone until `enough` says so, which it is asked after each packet.
    void read_side_streams_until(const std::function<bool()>& enough);

    bool knows_rate() const { return decoder_->knows_rate(); }
    bool take_damage();
    const std::string& refusal() const { return decoder_->refusal(); }
    /// In seconds: how much came before the first frame, where the stream began between key frames.
    double lost_at_start() const { return lost_at_start_; }

    /// From now on it decodes what `source` gives, and `read_video` is for others.
    void divert(std::function<AvPacket()> source) { diverted_ = std::move(source); }
    /// Others read far ahead, so the side streams' packets then wait. Each call passes on those that a plain
    /// read would have met with one more frame, and returns false if none was waiting.
    bool release_side_packets();
    /// Null at the end.
    AvPacket read_video();

private:
    AvFrame decode();
    AvFrame next_picture();
    bool is_field(const AvFrame& picture) const;
    void fall_back_to_software();
    void restart_at(int64_t pts);

    Demuxer& demuxer_;
    std::function<void(AvPacket)> on_side_packet_;
    std::function<AvPacket()> diverted_;
    EntryPoints entry_points_;
    std::unique_ptr<Decoder> decoder_;
    bool trying_gpu_;
    bool started_ = false, lost_packets_ = false;
    std::vector<AvPacket> opening_;  ///< What was sent before the first frame came.
    std::deque<AvPacket> held_;      ///< Read, but still to be sent.
    std::deque<KeyPacket> keys_;     ///< The last few that were sent.
    /// While it is diverted. A null stands where a packet of the video came.
    std::deque<AvPacket> waiting_side_packets_;
    AvFrame landed_on_;  ///< Or any other picture that has been decoded early.
    bool has_fields_ = false;
    std::optional<int64_t> first_pts_;  ///< If the first packet was no key frame.
    double lost_at_start_ = 0;
};

}  // namespace framelane
