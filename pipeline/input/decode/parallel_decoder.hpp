#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "pipeline/input/decode/frame_importer.hpp"
#include "pipeline/input/decode/splitter.hpp"
#include "pipeline/input/decode/stream_decoder.hpp"

namespace framelane {

/// A frame in order, with its pixels either still in `frame` or imported already.
struct DecodedFrame {
    AvFrame frame;
    std::shared_ptr<SourceFrame> imported;
    bool damaged = false;
};

/// Goes on with a stream by decoding several segments of it at once. The frames are those of a plain read.
///
/// The caller's thread reads the packets and deals them out, and finishes the segment that `first` has begun.
/// Each worker decodes a segment, imports its frames and precomputes their first stages. They wait in the
/// segment for their turn.
class ParallelDecoder {
public:
    struct Config {
        int decoders;
        std::optional<int64_t> frames_left;
        bool holds_pixels;
        size_t bytes_per_frame, budget;
        bool are_jpegs = false;
    };

    /// Nothing if one decoder is best. `first` is the frame that it gave last.
    static std::optional<Config> config_for(const InputSettings& input, const SourceFrame& first,
                                            AVCodecID codec, const Backend& backend,
                                            std::optional<int64_t> frames_left);

    /// All arguments outlive it.
    ParallelDecoder(const Config& config, const Demuxer& demuxer, StreamDecoder& first,
                    const Backend& backend, bool on_gpu, const Precomputation& precomputation);
    ~ParallelDecoder();

    /// Without a frame at the end. Throws what a worker met, when its turn has come.
    DecodedFrame next();
    int decoders_used() const { return std::max(static_cast<int>(workers_.size()), 1); }

private:
    struct Worker;

    struct Segment {
        /// Of the frames that belong to it.
        int64_t first_pts = INT64_MIN;
        std::optional<int64_t> end_pts;
        std::deque<AvPacket> packets;
        size_t packet_bytes = 0;
        int64_t length = 0;
        std::deque<DecodedFrame> frames;
        Worker* worker = nullptr;
        std::exception_ptr failure;
        bool is_taken = false, is_read = false, is_decoded = false, ends_in_damage = false;
    };

    struct Worker {
        std::unique_ptr<Backend> backend;
        std::unique_ptr<Decoder> decoder;
        int64_t frames_waiting = 0;
        std::jthread thread;
    };

    using Lock = std::unique_lock<std::mutex>;

    int64_t frames_in_budget() const;
    bool has_room(const Worker& worker) const;

    // The caller's thread.
    bool deal_packet(Lock& lock);
    void begin_segment(Lock& lock, int64_t first_pts);
    int64_t segment_length() const;
    AvPacket packet_for_first();

    // A worker's.
    void work(Worker& worker);
    void decode(Segment& segment, Worker& worker, FrameImporter& importer, Precomputer& precomputer);
    void import_frames(Segment& segment, Worker& worker, FrameImporter& importer,
                       const std::function<void(DecodedFrame)>& take);
    void deliver(DecodedFrame decoded, Segment& segment, Worker& worker);
    AvPacket wait_for_packet(Segment& segment);

    Config config_;
    const Demuxer& demuxer_;
    StreamDecoder& first_;
    const Backend& backend_;
    bool on_gpu_;
    const Precomputation& precomputation_;
    Presentation presentation_;
    Splitter splitter_;
    bool is_first_under_way_ = true, is_all_read_ = false;
    int64_t packets_read_ = 0, segments_read_ = 0;

    std::mutex mutex_;
    std::condition_variable to_caller_, to_workers_;
    std::list<Segment> segments_;
    size_t bytes_per_frame_;
    int64_t useful_workers_ = 1;
    bool has_weighed_ = false, is_closing_ = false;
    std::list<Worker> workers_;
};

}  // namespace framelane
