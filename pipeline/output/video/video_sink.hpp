#pragma once

#include "pipeline/output/video/stream_copy_writer.hpp"
#include "pipeline/output/video/video_track.hpp"

namespace framelane {

/// What files, segments and streams have in common: it makes packets of the frames and of the input's side
/// streams.
class VideoSink : public Sink {
public:
    static constexpr Content content = Content::pictures;
    static constexpr int video_index = 0;
    static SinkOptions options() { return options_of<PictureSettings, VideoSettings>(); }

    static void configure_input(const SinkSettings& settings, InputSettings& input);

    void write(Frame& frame) override;
    void finish(const std::stop_token& abort_token) final;

protected:
    VideoSink(const SinkContext& context, Container container, std::optional<KeyFrames> keys = std::nullopt);

    /// The streams of `muxer_` have just been described.
    virtual void begin(const SourceFrame& first) = 0;
    /// Times count from the first frame. It may take the packet's data.
    virtual void take(AVPacket& packet, const AVStream& stream, AVRational time_base) = 0;
    /// The packets so far are the last of their format, and `muxer_` is about to get another.
    virtual void end_format();
    /// No packet follows.
    virtual void end(const std::stop_token& abort_token) = 0;

    SinkContext context_;
    Container container_;
    /// A sink with muxers of its own never begins this one, and only copies its streams.
    Muxer muxer_;
    std::optional<StreamCopyWriter> side_streams_;
    double first_time_ = 0, last_duration_ = 0;

private:
    void describe_streams(const SourceFrame& first);
    void describe_video();
    void pass_on_pictures();

    std::unique_ptr<VideoTrack> video_;
    size_t copy_reader_;
    AVStream* video_stream_ = nullptr;
    double last_time_ = 0;
    bool has_begun_ = false;
};

/// Whatever is written with these leaves within half a second of video, in a form that plays as it is.
void set_prompt_muxing(AvOptions& options);

}  // namespace framelane
