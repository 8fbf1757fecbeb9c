#pragma once

#include "pipeline/output/video/muxer.hpp"
#include "pipeline/output/video/output_stream.hpp"

namespace framelane {

/// The writer's end of a passthrough. Times are the input's.
class StreamCopyWriter {
public:
    using Take = std::function<void(AVPacket&, const AVStream&, AVRational)>;

    /// Adds streams to `muxer`, whose packets go to `take`, and says once what the video will lack. `origin`
    /// is the time of its first frame, and `reader` its number at the passthrough. All references outlive it.
    StreamCopyWriter(const SinkContext& context, const Container& container, Muxer& muxer, double origin,
                     size_t reader, const Take& take);

    void write_before(double time);
    /// The video's last frame is the one given.
    void finish(double last_frame, double duration);

    /// A fragmented MP4 takes neither subtitles nor chapters, so they are added when it is made a plain one.
    Additions additions();
    bool has_additions() const;

private:
    struct SideStream {
        StreamFeed* feed = nullptr;
        std::unique_ptr<OutputStream> output;  ///< Null if it is left out.
        Take take;                             ///< Null while it waits for the plain MP4.
        AVStream* stream = nullptr;
        bool has_packets = false, has_faults = false;
    };

    std::unique_ptr<OutputStream> open(const StreamFeed& feed) const;
    static void add_stream(SideStream& side_stream, Muxer& muxer, Take take);
    static OutputStream::Sink sink_of(SideStream& side_stream);
    void write(SideStream& side_stream, double before);
    void add_chapters(Muxer& muxer) const;

    Passthrough& passthrough_;
    const SinkSettings& settings_;
    const Log& log_;
    std::string input_name_;
    const Container& container_;
    Muxer& muxer_;
    double origin_;
    size_t reader_;
    double end_ = 0;      // Up to here the side streams are wanted, once that is known.
    double reached_ = 0;  // The end of the last frame or sound.
    std::vector<SideStream> side_streams_;
};

}  // namespace framelane
