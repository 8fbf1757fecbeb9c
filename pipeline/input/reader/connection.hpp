#pragma once

#include "pipeline/base/outage.hpp"
#include "pipeline/input/decode/stream_decoder.hpp"

namespace framelane {

/// Keeps an input open: its demuxer and decoder, which are replaced after an outage or a failed seek.
class Connection {
public:
    /// `input` outlives it. `on_side_packet` gets the packets of sound and subtitles. Throws `Error` that
    /// names the input.
    Connection(const InputSettings& input, std::optional<CudaHandles> gpu,
               std::function<void(AvPacket)> on_side_packet, Log log, std::stop_token stop);

    Demuxer& demuxer() const { return *demuxer_; }
    StreamDecoder& decoder() const { return *decoder_; }

    /// Starts again at the beginning.
    void reopen();
    /// Call when a live input has ended. It tells the user, and returns when the input is open again or after
    /// a stop.
    void reconnect();
    /// Whether no frame has come since `reconnect`.
    bool is_in_outage() const { return outage_.has_value(); }
    /// Call for each frame. If the frame ends an outage, it returns the seconds since the frame before.
    std::optional<double> note_frame();

    /// Why the input has ended, for the user.
    std::string reason_for_end() const;

private:
    using Clock = std::chrono::steady_clock;

    void connect(const Log& log);
    void report(const std::string& reason);

    std::string name_;
    Log log_;
    std::stop_token stop_;
    std::optional<CudaHandles> gpu_;
    std::function<void(AvPacket)> on_side_packet_;
    Endpoint endpoint_;
    std::unique_ptr<Demuxer> demuxer_;
    std::unique_ptr<StreamDecoder> decoder_;
    std::optional<Outage> outage_;
    Clock::time_point last_arrival_;
};

}  // namespace framelane
