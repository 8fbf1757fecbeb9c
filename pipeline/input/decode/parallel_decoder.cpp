#include "pipeline/input/decode/parallel_decoder.hpp"

#include <utility>

#include "kernels/trace.hpp"
#include "pipeline/base/first_failure.hpp"
#include "pipeline/frame/frame.hpp"
#include "pipeline/libav/hardware_codecs.hpp"

namespace framelane {
namespace {

/// Going on to another segment costs a decoder a few frames' time, or a few hundred in H.264's open GOPs.
constexpr int64_t shortest_costly_segment = 300;
constexpr int64_t shortest_segment = 48, longest_segment = 300, jpegs_in_segment = 4;
/// A segment with no end in sight is read only this far ahead.
constexpr size_t most_packet_bytes = 32 << 20;

AvPacket take_front(std::deque<AvPacket>& packets, size_t& bytes) {
    if (packets.empty()) return nullptr;
    AvPacket packet = std::move(packets.front());
    packets.pop_front();
    bytes -= packet->size;
    return packet;
}

/// With what the pools round up.
size_t sample_bytes(const Samples& samples) {
    const auto bytes_of = [](const auto& view) {
        return static_cast<size_t>(std::abs(view.pitch)) * view.size.height;
    };
    return MemoryPool::block_size(std::visit(
        [&](const auto& pixels) {
            if constexpr (requires { pixels.y; })
                return bytes_of(pixels.y) + (pixels.u.channels == 1 ? 2 : 1) * bytes_of(pixels.u);
            else
                return bytes_of(pixels);
        },
        samples.pixels));
}

size_t pixel_bytes(const SourceFrame& source) {
    const bool has_picture = source.precomputed && source.precomputed->last.picture;
    return sample_bytes(source) + (has_picture ? sample_bytes(*source.precomputed->last.picture) : 0);
}

}  // namespace

std::optional<ParallelDecoder::Config> ParallelDecoder::config_for(const InputSettings& input,
                                                                   const SourceFrame& first, AVCodecID codec,
                                                                   const Backend& backend,
                                                                   std::optional<int64_t> frames_left) {
    // Setting decoders up takes about as long as one needs for this many pixels. Tiny frames are not that
    // quick.
    constexpr int64_t pixels_that_pay = 1'000'000'000, least_frame_pixels = 300'000;
    // libavcodec has no threads for JPEG, and a decoder for it costs next to nothing.
    const bool are_jpegs = codec == AV_CODEC_ID_MJPEG;
    int64_t frames_that_pay =
        pixels_that_pay / (are_jpegs ? 8 : 1) / std::max(first.size.area(), least_frame_pixels);
    // Frames that wait with their pixels need far more memory set up, and leave room for only a few decoders.
    if (input.precomputation.keeps_pixels && !are_jpegs) frames_that_pay *= 4;
    const bool pays = (first.decoded_on_gpu || are_jpegs) && frames_left.value_or(INT_MAX) >= frames_that_pay;
    if (input.decoders == 1 || (input.decoders == 0 && !pays)) return std::nullopt;

    // A decoder's surfaces and a chain's buffers come to about this many bytes a pixel.
    constexpr size_t decoder_bytes_per_pixel = 80, default_budget = 2'000'000'000;
    const std::optional<CudaHandles> gpu = backend.cuda_handles();
    const size_t free = gpu ? gpu->free_bytes() : SIZE_MAX, pixels = first.size.area();
    Config config{input.decoders,
                  frames_left,
                  input.precomputation.keeps_pixels,
                  pixel_bytes(first),
                  input.decode_budget.value_or(std::min(default_budget, free / 4)) / input.inputs_on_device,
                  are_jpegs};
    if (config.decoders == 0)
        config.decoders = static_cast<int>(std::min<size_t>(
                              are_jpegs ? backend.host_threads() : busy_decoders(),
                              (gpu ? free / 2 : 2 * default_budget) / (decoder_bytes_per_pixel * pixels))) /
                          input.inputs_on_device;
    return config.decoders > 1 ? std::optional(config) : std::nullopt;
}

ParallelDecoder::ParallelDecoder(const Config& config, const Demuxer& demuxer, StreamDecoder& first,
                                 const Backend& backend, bool on_gpu, const Precomputation& precomputation)
    : config_(config),
      demuxer_(demuxer),
      first_(first),
      backend_(backend),
      on_gpu_(on_gpu),
      precomputation_(precomputation),
      presentation_(Presentation::of(demuxer.video())),
      splitter_([this] { return first_.read_video(); }),
      bytes_per_frame_(config.bytes_per_frame) {
    segments_.emplace_back().is_taken = true;
    first_.divert([this] { return packet_for_first(); });
}

ParallelDecoder::~ParallelDecoder() {
    {
        const Lock lock(mutex_);
        is_closing_ = true;
    }
    to_workers_.notify_all();
    workers_.clear();
}

int64_t ParallelDecoder::frames_in_budget() const {
    return config_.holds_pixels ? static_cast<int64_t>(config_.budget / bytes_per_frame_) : INT_MAX;
}

/// A worker's pool keeps whatever it once held, so each has its own share of the budget.
bool ParallelDecoder::has_room(const Worker& worker) const {
    return worker.frames_waiting <
           std::max<int64_t>(frames_in_budget() / std::max(useful_workers_, std::ssize(workers_)), 1);
}

/// Long segments at first, and shorter ones toward the end, so that all workers finish together.
int64_t ParallelDecoder::segment_length() const {
    if (config_.are_jpegs) return jpegs_in_segment;
    if (segments_read_ == 0) return shortest_segment;
    int64_t length = (config_.frames_left.value_or(INT_MAX) - packets_read_) / (2 * config_.decoders);
    length = std::min(length, frames_in_budget() / config_.decoders / 2);
    return 2 * segments_.back().packet_bytes > most_packet_bytes
               ? shortest_segment
               : std::clamp(length, shortest_segment, longest_segment);
}

/// Returns false if there is no room for a packet, or none is left.
bool ParallelDecoder::deal_packet(Lock& lock) {
    const auto waiting = std::ranges::count(segments_, false, &Segment::is_taken);
    if (is_all_read_ || waiting > 1 || std::ssize(segments_) > 2 * config_.decoders + 1 ||
        segments_.back().packet_bytes > most_packet_bytes)
        return false;
    const int64_t length = segments_.back().length;
    const bool is_long_enough = length >= segment_length(),
               is_h264 = demuxer_.video().codecpar->codec_id == AV_CODEC_ID_H264;
    lock.unlock();
    const bool cuts = is_long_enough && splitter_.can_cut() &&
                      (!on_gpu_ || !is_h264 || has_mark(splitter_.peek(0), Mark::h264_idr) ||
                       segments_read_ < config_.decoders || length >= shortest_costly_segment);
    AvPacket packet = cuts ? nullptr : splitter_.take();
    lock.lock();

    Segment& last = segments_.back();
    const auto add = [&](AvPacket added) {
        last.packet_bytes += added->size;
        last.packets.push_back(std::move(added));
    };
    const bool is_starved = last.is_taken && last.packets.empty();
    if (packet) {
        add(std::move(packet));
        ++last.length;
        ++packets_read_;
    } else if (cuts) {
        for (size_t i = 0, overlap = splitter_.overlap(); i < overlap; ++i)
            add(AvPacket(allocated(av_packet_clone(&splitter_.peek(i)))));
        last.end_pts = splitter_.peek(0).pts;
        last.is_read = true;
        begin_segment(lock, *last.end_pts);
    } else {
        last.is_read = is_all_read_ = true;
    }
    if (is_starved || last.is_read) to_workers_.notify_all();
    return true;
}

void ParallelDecoder::begin_segment(Lock& lock, int64_t first_pts) {
    // More workers than this would only wait for room, and leave less of it to the others.
    const int64_t room = frames_in_budget();
    useful_workers_ = std::min<int64_t>(1 + room / (packets_read_ / ++segments_read_), config_.decoders);
    segments_.emplace_back().first_pts = first_pts;
    if (std::ssize(workers_) >= useful_workers_) return;

    lock.unlock();
    std::unique_ptr<Backend> backend = backend_.fork();
    auto decoder = std::make_unique<Decoder>(
        demuxer_.video(), on_gpu_ ? backend->cuda_handles() : std::nullopt, Decoder::Use::segments);
    lock.lock();
    Worker& worker = workers_.emplace_back(Worker{std::move(backend), std::move(decoder)});
    worker.thread = std::jthread([this, &worker] { work(worker); });
}

AvPacket ParallelDecoder::packet_for_first() {
    Lock lock(mutex_);
    while (deal_packet(lock)) {
    }
    return take_front(segments_.front().packets, segments_.front().packet_bytes);
}

DecodedFrame ParallelDecoder::next() {
    while (is_first_under_way_) {
        AvFrame frame = first_.next();
        const Lock lock(mutex_);
        const std::optional<int64_t> end = segments_.front().end_pts;
        if (frame && (!end || frame->pts < *end)) return {std::move(frame), nullptr, first_.take_damage()};
        if (frame) continue;
        is_first_under_way_ = false;
        segments_.pop_front();
    }

    bool follows_damage = false;
    Lock lock(mutex_);
    while (!segments_.empty()) {
        // Dealing comes first: it is quick, and keeps the workers fed.
        if (deal_packet(lock)) continue;
        Segment& oldest = segments_.front();
        if (!oldest.frames.empty()) {
            DecodedFrame decoded = std::move(oldest.frames.front());
            oldest.frames.pop_front();
            if (!has_room(*oldest.worker)) to_workers_.notify_all();
            --oldest.worker->frames_waiting;
            decoded.damaged |= follows_damage;
            return decoded;
        }
        if (oldest.failure) std::rethrow_exception(oldest.failure);
        if (oldest.is_decoded) {
            follows_damage |= oldest.ends_in_damage;
            segments_.pop_front();
        } else {
            to_caller_.wait(lock);
        }
    }
    return {.damaged = follows_damage};
}

void ParallelDecoder::work(Worker& worker) {
    FrameImporter importer(*worker.backend);
    std::unique_ptr<Precomputer> precomputer;
    Lock lock(mutex_);
    while (!is_closing_) {
        const auto segment = std::ranges::find(segments_, false, &Segment::is_taken);
        if (segment == segments_.end()) {
            to_workers_.wait(lock);
            continue;
        }
        segment->is_taken = true;
        segment->worker = &worker;
        to_caller_.notify_one();
        lock.unlock();
        std::exception_ptr failure;
        try {
            if (!precomputer) precomputer = precomputation_.make(*worker.backend);
            decode(*segment, worker, importer, *precomputer);
            // A JPEG that is lost altogether leaves no frame to carry that.
            if (config_.are_jpegs) segment->ends_in_damage = worker.decoder->take_damage();
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        segment->failure = failure;
        segment->is_decoded = true;
        to_caller_.notify_one();
        // A failed decoder is in no state to go on, and no later frame will be asked for.
        if (failure) return;
    }
}

AvPacket ParallelDecoder::wait_for_packet(Segment& segment) {
    Lock lock(mutex_);
    if (!segment.is_read && segment.packet_bytes < most_packet_bytes / 2) to_caller_.notify_one();
    to_workers_.wait(lock, [&] { return is_closing_ || segment.is_read || !segment.packets.empty(); });
    return is_closing_ ? nullptr : take_front(segment.packets, segment.packet_bytes);
}

void ParallelDecoder::decode(Segment& segment, Worker& worker, FrameImporter& importer,
                             Precomputer& precomputer) {
    const TraceRange range("segment");
    std::deque<DecodedFrame> under_way;
    const auto pass_on = [&](bool must) {
        for (; !under_way.empty() && precomputer.finish_oldest(must); under_way.pop_front())
            deliver(std::move(under_way.front()), segment, worker);
    };
    // What was decoded before a failure still counts.
    FirstFailure failure;
    failure.attempt([&] {
        import_frames(segment, worker, importer, [&](DecodedFrame decoded) {
            precomputer.start(*under_way.emplace_back(std::move(decoded)).imported);
            pass_on(false);
        });
    });
    failure.attempt([&] { pass_on(true); });
    failure.rethrow();
}

void ParallelDecoder::import_frames(Segment& segment, Worker& worker, FrameImporter& importer,
                                    const std::function<void(DecodedFrame)>& take) {
    Decoder& decoder = *worker.decoder;
    const AvPacket first = wait_for_packet(segment);
    if (!first) return;
    decoder.begin_segment(*first);
    decoder.send(first.get());
    for (bool has_begun = false, lost_packets = has_mark(*first, Mark::after_damage); !decoder.ended();) {
        AvFrame frame = decoder.receive();
        if (!frame) {
            if (decoder.ended()) break;
            const AvPacket packet = wait_for_packet(segment);
            lost_packets |= packet && has_mark(*packet, Mark::after_damage);
            decoder.send(packet.get());
            continue;
        }
        // What is shown before the key frame cannot be decoded from here, and belongs to the segment before.
        if (!has_begun && !config_.are_jpegs) decoder.take_damage();
        if (!has_begun && frame->pts < segment.first_pts) continue;
        has_begun = true;

        Lock lock(mutex_);
        if (segment.end_pts && frame->pts >= *segment.end_pts) continue;
        to_workers_.wait(lock, [&] { return is_closing_ || has_room(worker); });
        if (is_closing_) return;
        lock.unlock();

        DecodedFrame decoded{without_pixels(*frame), std::make_shared<SourceFrame>(), decoder.take_damage()};
        decoded.damaged |= std::exchange(lost_packets, false);
        *decoded.imported = importer.import(std::move(frame), presentation_);
        take(std::move(decoded));
    }
}

void ParallelDecoder::deliver(DecodedFrame decoded, Segment& segment, Worker& worker) {
    const size_t bytes = pixel_bytes(*decoded.imported);
    const Lock lock(mutex_);
    segment.frames.push_back(std::move(decoded));
    ++worker.frames_waiting;
    // The configuration knew only a frame as it is decoded, and the first stages may have made it smaller.
    bytes_per_frame_ = std::exchange(has_weighed_, true) ? std::max(bytes_per_frame_, bytes) : bytes;
    if (&segment == &segments_.front()) to_caller_.notify_one();
}

}  // namespace framelane
