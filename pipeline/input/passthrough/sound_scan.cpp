#include "pipeline/input/passthrough/sound_scan.hpp"

#include <utility>

namespace framelane {
namespace {

InputSettings with_side_streams(InputSettings input) {
    input.reads_side_streams = true;
    return input;
}

}  // namespace

SoundScan::SoundScan(InputSettings input, double lead, const std::stop_token& stop)
    : input_(with_side_streams(std::move(input))),
      endpoint_(input_, Log{}),
      demuxer_(endpoint_, stop, Log{}),
      reader_(demuxer_.streams(), demuxer_.has_splices(), 0),
      first_stamp_(demuxer_.start_time().value_or(0) + lead) {
    // Only splices move the timeline. Elsewhere the pictures, which are most of the file, need not be read.
    if (!demuxer_.has_splices()) demuxer_.video().discard = AVDISCARD_ALL;
    note_stamp(first_stamp_, 0);
}

bool SoundScan::advance() {
    AvPacket packet = demuxer_.read();
    if (!packet) {
        reader_.finish(time_, std::numeric_limits<double>::infinity());
        return false;
    }
    const std::optional<size_t> side_stream = demuxer_.streams().side_stream_of(*packet);
    if (!side_stream && demuxer_.has_splices()) note_video(*packet);
    if (side_stream == 0 && !demuxer_.has_splices() && packet->pts != AV_NOPTS_VALUE) {
        const double stamp =
            seconds_of(packet->pts, demuxer_.streams().side_streams.front().stream->time_base);
        note_stamp(std::max(stamp, first_stamp_ + time_), 0);
    }
    if (side_stream == 0) reader_.add(std::move(packet), demuxer_.streams());
    return true;
}

/// Packets come in the order of decoding, so their times of showing go back and forth.
void SoundScan::note_video(const AVPacket& packet) {
    if (packet.pts == AV_NOPTS_VALUE || packet.dts == AV_NOPTS_VALUE) return;
    const AVRational time_base = demuxer_.video().time_base;
    const double decoded = seconds_of(packet.dts, time_base);
    const std::optional<double> last = std::exchange(last_decoding_time_, decoded);
    const bool begins_anew = !last || decoded < *last || decoded > *last + Timeline::longest_pause;
    if (begins_anew) delay_ = seconds_of(packet.pts, time_base) - decoded;
    // A recording may begin with frames that cannot be decoded.
    const bool is_before_first = time_ == 0 && decoded + delay_ <= first_stamp_;
    if (!is_before_first) note_stamp(decoded + delay_, 1 / av_q2d(demuxer_.frame_rate()));
}

void SoundScan::note_stamp(double stamp, double duration) {
    time_ = timeline_.place(stamp, duration, demuxer_.has_splices());
    reader_.note_frame(time_, timeline_.offset());
}

}  // namespace framelane
