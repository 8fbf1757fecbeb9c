#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <vector>

#include "pipeline/base/log.hpp"
#include "pipeline/libav/libav.hpp"
#include "pipeline/output/output_files.hpp"

namespace framelane {

/// A container being written. Every failure throws `Error` that names it.
class Muxer {
public:
    Muxer(std::filesystem::path path, const std::string& format);
    ~Muxer();

    bool wants_global_header() const { return (format_->oformat->flags & AVFMT_GLOBALHEADER) != 0; }
    AVStream& add_stream();
    /// Adds streams like those of `other`.
    void add_streams_of(const AVFormatContext& other);
    const AVFormatContext& format() const { return *format_; }
    const AVStream& stream(int index) const { return *format_->streams[index]; }
    size_t stream_count() const { return format_->nb_streams; }
    /// In seconds. At any time before `finish`.
    void add_chapter(double start, double end, const std::string& title);
    /// Writes the header, once all streams are described. The muxer's path is claimed in `files`.
    void begin(OutputFiles& files, AvOptions& options);
    /// The same for a file that is open already. libavformat never opens it by name, so an option that
    /// reads it back, such as `faststart`, does not work.
    void begin(RecordFile file, AvOptions& options);
    /// The same for a server. `options` go to the protocol too. `interrupt` outlives the muxer, whose end
    /// still says goodbye. Returns libav's status.
    int connect(const std::string& url, const AVIOInterruptCB& interrupt, AVDictionary** options);
    /// Takes the packet's data. If it does not come after its stream's last, sound is dropped and all else
    /// delayed.
    void write(AVPacket& packet, const AVStream& stream, AVRational time_base);
    /// Ends the file of a transport stream that is to go on in another, with its counters of packets.
    void close_file();
    /// The new file begins with the tables that a player needs.
    void continue_in(RecordFile file);
    void finish();

private:
    class Output;

    void check_written(int status) const;
    void close_output();

    std::filesystem::path path_;
    std::string failure_;
    std::unique_ptr<Output> output_;
    Owned<AVFormatContext, avformat_free_context> format_;
    Owned<AVIOContext, avio_closep> connection_;
    bool is_in_session_ = false;
    std::vector<int64_t> last_dts_;
};

/// What only a plain MP4 takes.
struct Additions {
    std::function<void(Muxer&)> describe = [](Muxer& /*plain*/) {};
    /// Writes the packets that start before that many seconds.
    std::function<void(double)> write_before = [](double /*time*/) {};
};

/// Replaces a fragmented MP4, which survives being cut off, by a plain one, in which every player can seek.
/// If it fails or is stopped, the file stays as it was; a failure gets a warning. Returns whether it was
/// done.
bool defragment(const std::filesystem::path& path, const std::string& format, double last_frame_seconds,
                const Additions& additions, const Log& log, const std::stop_token& stop);

}  // namespace framelane
