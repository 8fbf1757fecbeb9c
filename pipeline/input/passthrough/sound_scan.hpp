#pragma once

#include "pipeline/input/demux/demuxer.hpp"
#include "pipeline/input/passthrough/stream_copy_reader.hpp"
#include "pipeline/input/timeline.hpp"

namespace framelane {

/// Reads a whole file's sound onto the timeline of its frames, without decoding any of those.
class SoundScan {
public:
    /// `lead` is that of its frames. Throws `Error`.
    SoundScan(InputSettings input, double lead, const std::stop_token& stop);

    Passthrough& passthrough() const { return *reader_.passthrough(); }
    /// Reads one packet. Returns false once there is no more.
    bool advance();

private:
    void note_video(const AVPacket& packet);
    void note_stamp(double stamp, double duration);

    InputSettings input_;
    Endpoint endpoint_;
    Demuxer demuxer_;
    StreamCopyReader reader_;
    Timeline timeline_;
    double first_stamp_, time_ = 0;
    std::optional<double> last_decoding_time_;
    double delay_ = 0;  // From the time at which a frame is decoded to that at which it is shown.
};

}  // namespace framelane
