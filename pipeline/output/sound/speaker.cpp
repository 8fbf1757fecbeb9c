#include "pipeline/output/sound/speaker.hpp"

#include <fmt/format.h>

#include <utility>

#include "pipeline/base/pause.hpp"
#include "pipeline/base/priority.hpp"
#include "pipeline/input/passthrough/sound_scan.hpp"
#include "pipeline/output/video/output_stream.hpp"

namespace framelane {
namespace {

/// For its only reader: returns the main sound's packets so far. The others are taken too, or they would pile
/// up.
std::vector<TimedPacket> take_main_sound(Passthrough& passthrough) {
    std::vector<TimedPacket> sound;
    for (StreamFeed& feed : passthrough.side_streams) {
        std::vector<TimedPacket> packets = feed.take_before(std::numeric_limits<double>::infinity(), 0);
        if (passthrough.is_main_sound(feed)) sound = std::move(packets);
    }
    return sound;
}

bool has_sound(const Passthrough& passthrough) {
    return !passthrough.side_streams.empty() && passthrough.side_streams.front().is_sound();
}

}  // namespace

Speaker::Speaker(OpenSoundDevice open_device, Log log)
    : open_device_(std::move(open_device)),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Speaker::begin(const InputSettings& input, const InputInfo& info, double lead) {
    const std::lock_guard lock(mutex_);
    source_ = {input, info, lead};
    has_begun_.notify_one();
}

void Speaker::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_begun_.wait(lock, stop, [&] { return source_.has_value(); });
    if (!source_) return;
    const auto& [input, info, lead] = *source_;
    Passthrough* stream = info.passthrough.get();
    const auto wait_for = [&](std::chrono::milliseconds time) {
        pause_until(std::chrono::steady_clock::now() + time, stop);
        return !stop.stop_requested();
    };
    try {
        if (stream != nullptr) {
            decode(*stream, Soundtrack::Extent::latest,
                   std::bind_front(wait_for, std::chrono::milliseconds(4)));
        } else if (!is_picture_folder(input) && classify(input) == InputKind::file) {
            SoundScan scan(input, lead, stop);
            decode(scan.passthrough(), Soundtrack::Extent::whole, [&] { return scan.advance(); });
        }
    } catch (const std::exception& error) {
        if (!stop.stop_requested())
            log_.warn(fmt::format("{}: not all of its sound can be played: {}", info.name, error.what()));
    }
    while (stream != nullptr && !stream->side_streams.empty() && wait_for(std::chrono::milliseconds(500)))
        take_main_sound(*stream);
}

void Speaker::decode(Passthrough& passthrough, Soundtrack::Extent extent,
                     const std::function<bool()>& advance) {
    passthrough.add_reader();
    if (!has_sound(passthrough)) return;
    const AVCodecParameters& codec = passthrough.side_streams.front().codec();
    const auto soundtrack = std::make_shared<Soundtrack>(codec.ch_layout.nb_channels == 1 ? 1 : 2, extent);
    const auto decoder =
        make_sound_decoder(codec, soundtrack->channels(), extent == Soundtrack::Extent::latest);
    follower_.set_soundtrack(soundtrack);
    // The device's thread takes over the priority that this one has now.
    device_ = open_device_(follower_);
    if (extent == Soundtrack::Extent::whole) yield_to_the_window();

    const OutputStream::Sink store = [&](const AVPacket& packet, AVRational /*time_base*/) {
        soundtrack->add(packet.pts,
                        {reinterpret_cast<const int16_t*>(packet.data), packet.size / sizeof(int16_t)});
    };
    for (bool goes_on = true; goes_on;) {
        goes_on = advance();
        for (TimedPacket& packet : take_main_sound(passthrough)) {
            try {
                decoder->add(std::move(packet), store);
            } catch (const UnreadablePacket&) {
                continue;  // It leaves a gap, as it does in an export.
            }
        }
    }
    decoder->finish(store);
}

}  // namespace framelane
