#include "pipeline/input/passthrough/passthrough.hpp"

namespace framelane {

StreamFeed::StreamFeed(const AVStream& stream, std::string description)
    : name(std::move(description)),
      language(tag_of(stream.metadata, "language")),
      title(tag_of(stream.metadata, "title")),
      disposition(stream.disposition),
      codec_(allocated(avcodec_parameters_alloc())) {
    check(avcodec_parameters_copy(codec_.get(), stream.codecpar), "cannot copy a track's format");
}

StreamFeed::StreamFeed(const StreamFeed& other)
    : name(other.name),
      language(other.language),
      title(other.title),
      disposition(other.disposition),
      codec_(allocated(avcodec_parameters_alloc())) {
    check(avcodec_parameters_copy(codec_.get(), &other.codec()), "cannot copy a track's format");
}

void StreamFeed::add(TimedPacket packet) {
    const std::lock_guard lock(mutex_);
    packets_.push_back(std::move(packet));
}

std::vector<TimedPacket> StreamFeed::take_before(double time, size_t reader) {
    const std::lock_guard lock(mutex_);
    for (; !packets_.empty() && packets_.front().time < time; packets_.pop_front()) {
        const TimedPacket& packet = packets_.front();
        for (auto& unread : unread_) unread.push_back({copy_of(*packet.data), packet.time, packet.duration});
    }
    std::vector<TimedPacket> taken;
    for (auto& unread = unread_.at(reader); !unread.empty() && unread.front().time < time; unread.pop_front())
        taken.push_back(std::move(unread.front()));
    return taken;
}

void StreamFeed::drop_from(double time) {
    const std::lock_guard lock(mutex_);
    while (!packets_.empty() && packets_.back().time >= time) packets_.pop_back();
}

size_t Passthrough::add_reader() {
    for (StreamFeed& side_stream : side_streams) side_stream.add_reader();
    return readers_++;
}

void Passthrough::set_chapters(std::vector<Chapter> chapters) {
    const std::lock_guard lock(mutex_);
    chapters_ = std::move(chapters);
}

std::vector<Chapter> Passthrough::chapters() const {
    const std::lock_guard lock(mutex_);
    return chapters_;
}

void Passthrough::set_end(double last_frame, double end) {
    const std::lock_guard lock(mutex_);
    last_frame_ = last_frame;
    end_ = end;
}

double Passthrough::end_after(double time, double duration) const {
    const std::lock_guard lock(mutex_);
    return time >= last_frame_ ? std::max(end_, time + duration) : time + duration;
}

}  // namespace framelane
