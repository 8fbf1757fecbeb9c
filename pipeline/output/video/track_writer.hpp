#pragma once

#include "pipeline/output/video/muxer.hpp"
#include "pipeline/output/video/output_track.hpp"

namespace framelane {

/// The writer's end of a bypass. Times are the input's.
class TrackWriter {
public:
    using Take = std::function<void(AVPacket&, const AVStream&, AVRational)>;

    /// Adds streams to `muxer`, whose packets go to `take`, and says once what the video will lack. `origin`
    /// is the time of its first frame, and `reader` its number at the bypass. All references outlive it.
    TrackWriter(const SinkContext& context, const Container& container, Muxer& muxer, double origin,
                size_t reader, const Take& take);

    void write_before(double time);
    /// The video's last frame is the one given.
    void finish(double last_frame, double duration);

    /// A fragmented MP4 takes neither subtitles nor chapters, so they are added when it is made a plain one.
    Additions additions();
    bool has_additions() const;

private:
    struct Track {
        TrackFeed* feed = nullptr;
        std::unique_ptr<OutputTrack> output;  ///< Null if it is left out.
        Take take;                            ///< Null while it waits for the plain MP4.
        AVStream* stream = nullptr;
        bool has_packets = false, has_faults = false;
    };

    std::unique_ptr<OutputTrack> open(const TrackFeed& feed) const;
    static void add_stream(Track& track, Muxer& muxer, Take take);
    static OutputTrack::Sink sink_of(Track& track);
    void write(Track& track, double before);
    void add_chapters(Muxer& muxer) const;

    Bypass& bypass_;
    const SinkSettings& settings_;
    const Log& log_;
    std::string input_name_;
    const Container& container_;
    Muxer& muxer_;
    double origin_;
    size_t reader_;
    double end_ = 0;      // Up to here the tracks are wanted, once that is known.
    double reached_ = 0;  // The end of the last frame or sound.
    std::vector<Track> tracks_;
};

}  // namespace framelane
