// What goes from an input to its video without passing through the chain: sound, subtitles and chapters.
// Times are in the seconds of `SourceFrame::time`.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "pipeline/libav/libav.hpp"
#include "pipeline/review/mute.hpp"

namespace framelane {

struct TimedPacket {
    AvPacket data;
    double time = 0, duration = 0;

    double end() const { return time + duration; }
};

/// Carries one side stream, still compressed, from the decode thread to the writer's.
class StreamFeed {
public:
    StreamFeed(const AVStream& stream, std::string description);
    /// The same side stream, without its packets and readers.
    StreamFeed(const StreamFeed& other);
    StreamFeed& operator=(const StreamFeed&) = delete;

    const AVCodecParameters& codec() const { return *codec_; }
    bool is_sound() const { return codec_->codec_type == AVMEDIA_TYPE_AUDIO; }

    void add(TimedPacket packet);
    /// The packets that start before `time`, and that this reader has not had yet.
    std::vector<TimedPacket> take_before(double time, size_t reader);
    void add_reader() { unread_.emplace_back(); }
    /// Takes back the last packets, as far as they start at or after `time`.
    void drop_from(double time);

    std::string name;  ///< For messages.
    std::string language, title;
    int disposition;
    bool is_withheld = false;  ///< It will get no packet, and no video may have it.

private:
    AvParameters codec_;
    std::mutex mutex_;
    std::deque<TimedPacket> packets_;
    std::vector<std::deque<TimedPacket>> unread_;  // For each reader.
};

struct Chapter {
    double start = 0, end = 0;
    std::string title;
};

class Passthrough {
public:
    // These are fixed before the first frame.
    std::deque<StreamFeed> side_streams;  ///< The main sound comes first.
    std::vector<std::string> left_out;    ///< In words.
    std::vector<review::MutedStretch> mutes;

    bool is_main_sound(const StreamFeed& side_stream) const {
        return &side_stream == &side_streams.front() && side_stream.is_sound();
    }

    /// Each video reads every side stream. All of them ask for their number before any takes a packet.
    size_t add_reader();
    bool has_readers() const { return readers_ > 0; }

    void set_chapters(std::vector<Chapter> chapters);
    std::vector<Chapter> chapters() const;

    /// No frame follows the one at `last_frame`, and the side streams are wanted up to `end`.
    void set_end(double last_frame, double end);
    /// Where the side streams end in a video that ends with this frame. They outlast it only if no frame is
    /// missing.
    double end_after(double time, double duration) const;

private:
    mutable std::mutex mutex_;
    size_t readers_ = 0;
    std::vector<Chapter> chapters_;
    double last_frame_ = std::numeric_limits<double>::infinity(), end_ = 0;
};

}  // namespace framelane
