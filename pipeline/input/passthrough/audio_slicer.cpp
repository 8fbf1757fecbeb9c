#include "pipeline/input/passthrough/audio_slicer.hpp"

#include "pipeline/input/passthrough/passthrough.hpp"

namespace framelane {

struct AudioSlicer::Piece {
    std::vector<TimedPacket> packets;
};

AudioSlicer::AudioSlicer(std::shared_ptr<Passthrough> input)
    : input_(std::move(input)), reader_(input_->add_reader()) {}

AudioSlicer::PiecePointer AudioSlicer::cut_before(double time) {
    PiecePointer piece;
    // The other side streams are taken too, or they would wait for this reader.
    for (StreamFeed& side_stream : input_->side_streams) {
        std::vector<TimedPacket> packets = side_stream.take_before(time, reader_);
        if (input_->is_main_sound(side_stream) && !packets.empty())
            piece = std::make_shared<const Piece>(Piece{std::move(packets)});
    }
    return piece;
}

AudioSlicer::PiecePointer AudioSlicer::cut(const SourceFrame& frame) {
    return cut_before(frame.time + frame.duration);
}

void AudioSlicer::cut_rest() {
    const std::lock_guard lock(mutex_);
    rest_ = cut_before(std::numeric_limits<double>::infinity());
}

std::shared_ptr<Passthrough> AudioSlicer::make_passthrough() const {
    auto passthrough = std::make_shared<Passthrough>();
    passthrough->left_out = input_->left_out;
    for (const StreamFeed& side_stream : input_->side_streams) {
        if (input_->is_main_sound(side_stream))
            passthrough->side_streams.emplace_back(side_stream)
                .title.clear();  // The caller may hide whom it names.
        else
            passthrough->left_out.push_back(side_stream.name);
    }
    if (!input_->chapters().empty()) passthrough->left_out.emplace_back("the chapters");
    return passthrough;
}

void AudioSlicer::feed(Passthrough& target, const PiecePointer& piece) {
    if (!piece) return;
    for (const TimedPacket& packet : piece->packets)
        target.side_streams.front().add({copy_of(*packet.data), packet.time, packet.duration});
}

void AudioSlicer::feed_rest(Passthrough& target, const SourceFrame& last) const {
    const std::lock_guard lock(mutex_);
    feed(target, rest_);
    target.set_end(last.time, input_->end_after(last.time, last.duration));
}

}  // namespace framelane
