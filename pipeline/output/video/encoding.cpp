#include "pipeline/output/video/encoding.hpp"

#include <cmath>
#include <utility>

namespace framelane {
namespace {

/// Every common frame rate, those of NTSC too, is a whole number of these.
constexpr AVRational fine_time_base{1, 120000};

/// AVI has a slot for every tick, and leaves those empty that get no frame.
AVRational avi_time_base(const InputInfo& input) {
    constexpr double least_slots = 120;
    const double slots_per_frame =
        input.even_rate ? 1 : std::max(std::ceil(least_slots / input.frame_rate), 2.0);
    return av_inv_q(av_d2q(input.frame_rate * slots_per_frame, 1000000));
}

/// A short video gains nothing from several, and what has no known length may come at a camera's pace.
int encoders_for(const SinkContext& context) {
    constexpr double seconds_that_pay = 20;
    const int wanted = context.settings.get<VideoSettings>().encoders;
    return wanted == 0 && context.input.duration.value_or(0) < seconds_that_pay ? 1 : wanted;
}

PictureWish wish_of(const SinkSettings& settings) {
    const auto video = settings.get<VideoSettings>();
    const Quality quality = settings.get<PictureSettings>().quality;
    return {
        video.pixel_format.value_or(video.is_master(quality) ? PixelFormat::source : PixelFormat::yuv420p),
        video.is_lossless(quality), quality != Quality::lossless, video.codec == "prores"};
}

/// Phones and browsers play deep HEVC, but no deep H.264.
bool may_choose_hevc(const SinkSettings& settings, const Container& container) {
    const PictureWish wish = wish_of(settings);
    return settings.get<VideoSettings>().codec.empty() && !wish.is_lossless &&
           wish.pixel_format != PixelFormat::yuv420p && std::ranges::count(container.codecs, "hevc") > 0;
}

}  // namespace

std::shared_ptr<Encoding> Encoding::shared(const SinkContext& context, const Container& container,
                                           std::optional<KeyFrames> keys) {
    const SinkSettings& settings = context.settings;
    // Frames that are repeated for one output do not belong in another.
    const std::tuple key{choose_codec(container, settings),
                         settings.get<PictureSettings>().quality,
                         settings.get<VideoSettings>().bit_rate,
                         settings.get<PictureSettings>().overlay,
                         wish_of(settings).pixel_format,
                         may_choose_hevc(settings, container),
                         container.is_avi(),
                         keys && keys->longest_wait ? keys->period : 0};
    auto& encoding = context.shared_state
                         .get<std::map<std::remove_const_t<decltype(key)>, std::shared_ptr<Encoding>>>()[key];
    if (!encoding) encoding = std::make_shared<Encoding>(context, container);
    return encoding;
}

Encoding::Encoding(const SinkContext& context, const Container& container)
    : log_(context.log),
      backend_(context.backend.fork()),
      exporter_(*backend_, context.settings.get<PictureSettings>().overlay),
      wish_(wish_of(context.settings)),
      may_choose_hevc_(may_choose_hevc(context.settings, container)),
      request_{
          .codec = choose_codec(container, context.settings),
          .quality = context.settings.get<PictureSettings>().quality,
          .frame_rate = context.input.frame_rate,
          .time_base = container.is_avi() ? avi_time_base(context.input) : fine_time_base,
          .live = context.input.live,
          .in_order = container.is_avi(),
          .bit_rate = context.settings.get<VideoSettings>().bit_rate,
          .gpu = backend_->cuda_handles(),
          .encoders = encoders_for(context),
          .cores = std::max(backend_->host_threads() / context.run.runs_at_once, 1),
          .expected_frames = std::llround(context.input.duration.value_or(0) * context.input.frame_rate)} {}

size_t Encoding::join(const SinkSettings& settings, bool wants_global_header, std::optional<KeyFrames> keys) {
    // Somebody waits for a stream's next packet, and a bit rate has to hold across segments.
    if (request_.live || request_.bit_rate || keys || settings.is_pipe() || is_address(settings.path)) {
        if (std::exchange(request_.encoders, 1) > 1)
            log_.note("--encoders does nothing with a live input, a stream, a pipe, segments or --bitrate");
    }
    request_.global_header |= wants_global_header;
    if (keys) request_.key_periods.push_back(keys->period);
    if (keys && keys->longest_wait) repeats_ = keys;
    // A server cannot pass B-frames on to a browser over WebRTC. Around a pause, they would be due for
    // decoding long before they are shown.
    request_.in_order |= is_address(settings.path) || repeats_;
    outputs_.emplace_back();
    return outputs_.size() - 1;
}

void Encoding::add(Frame& frame, size_t output) {
    if (++outputs_.at(output).frames <= frames_) return;
    ++frames_;
    const SourceFrame& source = frame.source();
    if (!encoder_) open(frame);
    if (request_.picture.keeps_samples)
        for (const std::string& loss : losses_of(frame.upright(*backend_), request_.picture, wish_))
            if (said_losses_.insert(loss).second) log_.warn(loss);
    if (frame.size() != first_size_ && !std::exchange(said_scaling_, true))
        log_.note("the picture's size changed; the video keeps its first size");
    const double time = source.time - origin_;
    if (repeats_ && last_picture_) repeat_until(time, *repeats_);
    AvFrame picture = exporter_.render_for(codec(), frame, request_.picture);
    encode(*picture, time, source.duration);
    if (repeats_) last_picture_ = std::move(picture);
}

void Encoding::open(Frame& first) {
    first_size_ = first.size();
    origin_ = first.source().time;
    request_.picture = plan_picture(first.upright(*backend_), wish_, log_);
    if (may_choose_hevc_ && request_.picture.format.coding.depth > 8) request_.codec = "hevc";
    encoder_.emplace(request_, log_);
}

void Encoding::encode(AVFrame& picture, double time, double duration) {
    last_time_ = time;
    encoder_->encode(picture, time, duration, [&](AVPacket& packet) { hand_out(packet); });
}

void Encoding::repeat_until(double time, const KeyFrames& keys) {
    constexpr double longest_pause = 3600;  // A longer one is a fault in the timestamps.
    while (time - last_time_ <= longest_pause) {
        const double start = static_cast<double>(period_number(last_time_, keys.period) + 1) * keys.period;
        if (time - start <= keys.longest_wait) return;
        encode(*last_picture_, start, std::min(time - start, keys.period));
    }
}

void Encoding::finish() {
    if (!std::exchange(is_finished_, true)) encoder_->finish([&](AVPacket& packet) { hand_out(packet); });
}

void Encoding::hand_out(const AVPacket& packet) {
    for (Output& output : outputs_) output.packets.push_back(copy_of(packet));
}

}  // namespace framelane
