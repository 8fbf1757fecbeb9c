// One transport stream runs through all of its segments, which keeps its counters going.
#include "pipeline/output/video/segment_writer.hpp"

#include <fmt/format.h>

#include <utility>

#include "pipeline/output/timed_name.hpp"

namespace framelane {

SegmentWriter::SegmentWriter(const SinkContext& context, std::filesystem::path pattern, Container container,
                             KeyFrames keys)
    : VideoSink(context, std::move(container), keys),
      pattern_(std::move(pattern)),
      is_numbered_(pattern_.filename().native().find("{time}") == std::string::npos),
      is_marked_(context.settings.is_segmented() && marks_its_files(context)),
      seconds_(keys.period) {}

void SegmentWriter::write(Frame& frame) {
    // A camera's times drift from the clock, so each frame says anew when the first one was.
    const SourceFrame& source = frame.source();
    if (!interleaver_) origin_ = source.time;
    if (source.clock) origin_clock_ = seconds_after(*source.clock, origin_ - source.time);
    VideoSink::write(frame);
    disk_.report();
}

void SegmentWriter::begin(const SourceFrame& /*first*/) {
    // A file may keep its sound some seconds behind, and a live input must not lose those to a kill.
    interleaver_.emplace(muxer_.stream_count(), context_.input.live ? 0.7 : 5);
    attempt([&] { open_segment(0); });
}

void SegmentWriter::take(AVPacket& packet, const AVStream& stream, AVRational time_base) {
    interleaver_->push(packet, stream.index, time_base);
    pass_on(false);
}

void SegmentWriter::end(const std::stop_token& /*abort_token*/) {
    pass_on(true);
    disk_.report();
    if (is_open_) close_segment(std::nullopt);
    if (defragmenting_.valid()) defragmenting_.get();
    report_left_over(context_, pattern_, "segments");
}

void SegmentWriter::end_format() {
    pass_on(true);
    if (is_open_) attempt([&] { close_segment(std::nullopt); });
    is_between_formats_ = true;
}

void SegmentWriter::attempt(const std::function<void()>& work) {
    if (disk_.attempt(work)) return;
    is_open_ = false;
    current_.reset();
}

void SegmentWriter::pass_on(bool has_ended) {
    // After any other failure between two segments there is nowhere to write to.
    while (const AvPacket packet =
               is_open_ || is_between_formats_ || disk_.is_waiting() ? interleaver_->pop(has_ended) : nullptr)
        if (is_open_ ||
            (Interleaver::is_key_frame(*packet) && (!disk_.is_waiting() || disk_.may_try_again())))
            attempt([&] { take_in_order(*packet); });
}

void SegmentWriter::take_in_order(AVPacket& packet) {
    const double time = seconds_of(packet.pts, packet.time_base);
    if (is_open_ && Interleaver::is_key_frame(packet) &&
        period_number(time, seconds_) > period_number(segment_.start, seconds_))
        close_segment(time);
    if (!is_open_) open_segment(time);
    if (packet.stream_index == video_index)
        segment_.end = std::max(segment_.end, time + seconds_of(packet.duration, packet.time_base));
    // Transport streams keep their times, so that they can simply be put end to end. Those start at a
    // second, because the muxer would shift them if they began before 0.
    Interleaver::shift(packet, container_.is_transport_stream() ? -1 : segment_.start);
    current_->write(packet, current_->stream(packet.stream_index), packet.time_base);
}

void SegmentWriter::open_segment(double start) {
    is_between_formats_ = false;
    RecordFile file = create_file(start);
    segment_ = {file.name(), start, start};
    mark(segment_.path, Ownership::unfinished);
    if (current_) {
        current_->continue_in(std::move(file));
    } else {
        current_ = std::make_unique<Muxer>(segment_.path, container_.muxer);
        current_->add_streams_of(muxer_.format());
        AvOptions options;
        set_prompt_muxing(options);
        current_->begin(std::move(file), options);
    }
    is_open_ = true;
}

RecordFile SegmentWriter::create_file(double start) {
    ++number_;
    if (is_numbered_) return context_.files.create_next(pattern_);
    const double seconds =
        origin_clock_ ? std::chrono::duration<double>(origin_clock_->time_since_epoch()).count() : origin_;
    // Frames that come in a burst must not give two files one name.
    last_second_ = std::max(period_number(seconds + start, 1), last_second_ + 1);
    const std::string name =
        with_field(pattern_.filename(), "{time}", time_in_name(last_second_, origin_clock_.has_value()));
    return context_.files.create(pattern_.parent_path() /
                                 with_field(name, "{segment}", fmt::format("{:06}", number_)));
}

void SegmentWriter::close_segment(std::optional<double> next_start) {
    const double last_frame = last_duration_;
    is_open_ = false;
    if (next_start && container_.is_transport_stream())
        current_->close_file();
    else
        std::exchange(current_, nullptr)->finish();
    completed(segment_, next_start);
    if (!container_.is_mp4()) return mark(segment_.path, Ownership::whole);
    // That reads the whole file, for which a live input cannot wait.
    if (defragmenting_.valid()) defragmenting_.get();
    defragmenting_ = std::async(std::launch::async, [this, path = segment_.path, last_frame] {
        defragment(path, container_.muxer, last_frame, {}, context_.log, context_.abort_token);
        mark(path, Ownership::whole);
    });
}

void SegmentWriter::mark(const std::filesystem::path& file, Ownership state) const {
    if (is_marked_) mark_as_ours(file, pattern_, state);
}

}  // namespace framelane
