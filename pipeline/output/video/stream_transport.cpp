#include "pipeline/output/video/stream_transport.hpp"

#include <utility>

#include "pipeline/base/pause.hpp"
#include "pipeline/input/demux/certificates.hpp"
#include "pipeline/libav/protocols.hpp"
#include "pipeline/output/video/video_sink.hpp"

namespace framelane {

/// A failure ends the connection.
template <class Work>
void StreamTransport::within_timeout(const std::stop_token& stop, const Work& work) {
    stop_ = stop;
    deadline_ = Clock::now() + context_.settings.timeout;
    try {
        work();
    } catch (const Error&) {
        const bool is_silent = Clock::now() > deadline_ && !context_.settings.is_pipe();
        disconnect();
        if (is_silent) throw Error("it does not answer");
        throw;
    }
}

bool StreamTransport::deliver(const Message& message, const std::stop_token& stop) {
    const AvPacket packet = copy_of(*message.packet);
    awaits_key_frame_ |= message.number > std::exchange(last_number_, message.number) + 1;
    if (awaits_key_frame_) {
        // Live video that has waited would stay that late.
        const bool is_stale =
            context_.input.live && Clock::now() - message.sent_at > std::chrono::duration<double>(key_period);
        if (!Interleaver::is_key_frame(*packet) || is_stale) return false;
        if (!muxer_) within_timeout(stop, [&] { connect(*packet, stop); });
        awaits_key_frame_ = false;
    }
    if (!context_.input.live) pause_until(schedule_.due(seconds_of(packet->dts, packet->time_base)), stop);
    Interleaver::shift(*packet, origin_);
    within_timeout(stop,
                   [&] { muxer_->write(*packet, muxer_->stream(packet->stream_index), packet->time_base); });
    return true;
}

void StreamTransport::close(const std::stop_token& stop) {
    if (muxer_) within_timeout(stop, [&] { muxer_->finish(); });
    muxer_.reset();
}

void StreamTransport::connect(const AVPacket& key_frame, const std::stop_token& stop) {
    muxer_ = std::make_unique<Muxer>(context_.settings.name(), layout_.format().oformat->name);
    muxer_->add_streams_of(layout_.format());
    AvOptions options;
    set_prompt_muxing(options);
    if (context_.settings.is_pipe())
        muxer_->begin(open_pipe(context_.settings.path, stop), options);
    else
        connect_to_server(options);
    origin_ = seconds_of(key_frame.dts, key_frame.time_base);
    schedule_ = {};
}

void StreamTransport::connect_to_server(AvOptions& options) {
    const SinkSettings& settings = context_.settings;
    const std::string scheme = scheme_of(settings.path);
    const std::string url = scheme + settings.path.native().substr(scheme.size());
    options.add("rtsp_transport=tcp:tcp_nodelay=1:flvflags=no_duration_filesize");
    // Seven packets of a transport stream fit into one of Ethernet. SRT would drop what it still holds at the
    // end.
    if (scheme == "udp" || scheme == "srt") options.add("pkt_size=1316:linger=1");
    const AVIOInterruptCB interrupt{
        [](void* self) {
            const auto& receiver = *static_cast<StreamTransport*>(self);
            return receiver.stop_.stop_requested() || Clock::now() > receiver.deadline_ ? 1 : 0;
        },
        this};

    InputSettings trust{.name = url, .strict_tls = true};
    if (const std::string authority = settings.get<NetworkSettings>().ca_file; !authority.empty())
        trust.options["ca_file"] = authority;
    Certificates certificates(trust, context_.log, "to trust it, add --ca-file FILE.pem");
    std::string refusal;
    const auto open = [&](AVDictionary** all) { return muxer_->connect(url, interrupt, all); };
    int status = scheme == "rtsps" ? certificates.check_ahead(url, options.get(), interrupt, refusal) : 0;
    if (status >= 0)
        status = scheme == "rtmps" ? certificates.open_checked(url, options.get(), interrupt, open, refusal)
                                   : open(options.get());
    if (status < 0) throw Error(refusal.empty() ? error_text(status) : refusal);
}

void StreamTransport::disconnect() {
    deadline_ = {};  // So that saying goodbye waits for nothing.
    muxer_.reset();
    awaits_key_frame_ = true;
}

}  // namespace framelane
