#pragma once

#include "pipeline/base/schedule.hpp"
#include "pipeline/output/async_sender.hpp"
#include "pipeline/output/video/interleaver.hpp"
#include "pipeline/output/video/muxer.hpp"

namespace framelane {

/// The server or pipe that a video goes to. After a break, the video goes on at the next key frame.
class StreamTransport final : public Transport {
public:
    /// In seconds. Nobody who joins waits longer for a picture.
    static constexpr double key_period = 2;

    /// `layout` has the streams, once the first packet comes.
    StreamTransport(const SinkContext& context, const Muxer& layout) : context_(context), layout_(layout) {}
    ~StreamTransport() override { disconnect(); }

    bool deliver(const Message& message, const std::stop_token& stop) override;
    void close(const std::stop_token& stop) override;

private:
    using Clock = std::chrono::steady_clock;

    template <class Work>
    void within_timeout(const std::stop_token& stop, const Work& work);
    void connect(const AVPacket& key_frame, const std::stop_token& stop);
    void connect_to_server(AvOptions& options);
    void disconnect();

    SinkContext context_;
    const Muxer& layout_;
    std::stop_token stop_;
    Clock::time_point deadline_;
    std::unique_ptr<Muxer> muxer_;
    Schedule schedule_;
    double origin_ = 0;
    int64_t last_number_ = 0;
    bool awaits_key_frame_ = true;
};

}  // namespace framelane
