#include "pipeline/libav/libav.hpp"

#include <pthread.h>

#include <array>
#include <cstdlib>
#include <utility>
#include <vector>

#include "kernels/embedded.hpp"
#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/libav/host_log.hpp"
#include "pipeline/libav/log_phrases.hpp"

namespace framelane {
namespace {

thread_local LibavWarnings* capture = nullptr;

/// Added to the level of a line, it makes that less important than any that is shown.
constexpr int hushed = 128;

LibavWarnings* listener_of(void* source, int level, std::string_view text) {
    if (source == nullptr || level > AV_LOG_INFO) return nullptr;
    const AVClass* kind = *static_cast<const AVClass**>(source);
    // The check of a picture's size speaks in the name of its caller.
    if (says(Phrase::picture_too_large, text) && kind->parent_log_context_offset != 0) {
        void* caller =
            *reinterpret_cast<void**>(static_cast<char*>(source) + kind->parent_log_context_offset);
        if (caller != nullptr && *static_cast<const AVClass**>(caller) == avcodec_get_class())
            return static_cast<LibavWarnings*>(static_cast<AVCodecContext*>(caller)->opaque);
    }
    if (kind == avformat_get_class() && level <= AV_LOG_ERROR)
        return static_cast<LibavWarnings*>(static_cast<AVFormatContext*>(source)->opaque);
    if (kind == avcodec_get_class() && says(Phrase::picture_suffered, text))
        return static_cast<LibavWarnings*>(static_cast<AVCodecContext*>(source)->opaque);
    return nullptr;
}

void tell(LibavWarnings& listener, const char* format, va_list arguments) {
    std::array<char, 512> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    listener.add(std::string(trimmed(line.data())));
}

void route_log(void* source, int level, const char* format, va_list arguments) {
    LibavWarnings* listener = listener_of(source, level, format);
    if (listener == nullptr && level <= AV_LOG_WARNING) listener = capture;
    if (listener != nullptr) tell(*listener, format, arguments);
}

void route_shared_log(void* source, int level, const char* format, va_list arguments) {
    std::array<char, 16> thread_name{};
    pthread_getname_np(pthread_self(), thread_name.data(), thread_name.size());
    if (capture != nullptr || std::string_view(thread_name.data()) == own_thread_name)
        route_log(source, level, format, arguments);
    else
        av_log_default_callback(source, level, format, arguments);
}

}  // namespace

AvCodec make_codec(const AVCodec& codec) {
    AvCodec context(allocated(avcodec_alloc_context3(&codec)));
    if (is_embedded) context->log_level_offset = hushed;
    return context;
}

int find_stream_info(AVFormatContext& format) {
    // It opens decoders of its own.
    std::vector<AVDictionary*> options(format.nb_streams);
    for (AVDictionary*& each : options)
        av_dict_set_int(&each, "log_level_offset", is_embedded ? hushed : 0, 0);
    const int status = avformat_find_stream_info(&format, options.empty() ? nullptr : options.data());
    for (AVDictionary*& each : options) av_dict_free(&each);
    return status;
}

AvFrame make_video_frame(AVPixelFormat format, int width, int height) {
    AvFrame frame = make_frame();
    frame->format = format;
    frame->width = width;
    frame->height = height;
    check(av_frame_get_buffer(frame.get(), 64), "cannot allocate a frame");
    return frame;
}

AvFrame make_silence(const AVCodecContext& encoder, int samples) {
    constexpr std::string_view failure = "cannot allocate sound";
    AvFrame frame = make_frame();
    frame->format = encoder.sample_fmt;
    frame->sample_rate = encoder.sample_rate;
    frame->nb_samples = samples;
    check(av_channel_layout_copy(&frame->ch_layout, &encoder.ch_layout), failure);
    if (samples == 0) return frame;
    check(av_frame_get_buffer(frame.get(), 0), failure);
    av_samples_set_silence(frame->extended_data, 0, samples, encoder.ch_layout.nb_channels,
                           encoder.sample_fmt);
    return frame;
}

AvCodec open_decoder(const AVCodecParameters& input, AVRational time_base) {
    const std::string name = avcodec_get_name(input.codec_id);
    const AVCodec* codec = avcodec_find_decoder(input.codec_id);
    if (codec == nullptr)
        throw Error("this build of FFmpeg cannot decode " +
                    (input.codec_id == AV_CODEC_ID_NONE ? "it" : name));
    AvCodec decoder = make_codec(*codec);
    check(avcodec_parameters_to_context(decoder.get(), &input), "cannot decode " + name);
    decoder->pkt_timebase = time_base;
    check(avcodec_open2(decoder.get(), codec, nullptr), "cannot decode " + name);
    return decoder;
}

std::string tag_of(const AVDictionary* tags, const char* key) {
    const AVDictionaryEntry* entry = av_dict_get(tags, key, nullptr, 0);
    return entry == nullptr ? "" : entry->value;
}

void set_tag(AVDictionary*& tags, const char* key, const std::string& value) {
    if (!value.empty()) av_dict_set(&tags, key, value.c_str(), 0);
}

AvFrame without_pixels(const AVFrame& frame) {
    AvFrame facts = make_frame();
    check(av_frame_copy_props(facts.get(), &frame), "cannot copy a frame's properties");
    facts->format = frame.format;
    facts->width = frame.width;
    facts->height = frame.height;
    return facts;
}

std::string error_text(int status) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(status, text.data(), text.size());
    return text.data();
}

int check(int status, std::string_view context) {
    if (status < 0) throw Error(std::string(context) + ": " + error_text(status));
    return status;
}

void initialize_libav() {
    static std::once_flag once;
    std::call_once(once, [] {
        if (!is_embedded) av_log_set_callback(route_log);
        avdevice_register_all();
        avformat_network_init();
    });
}

void share_log_with_host() {
    av_log_set_callback(route_shared_log);
}

void LibavWarnings::add(std::string text) {
    const std::lock_guard lock(mutex_);
    if (lines_.size() < 4096) lines_ += (lines_.empty() ? "" : "\n") + std::move(text);
}

std::string LibavWarnings::take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lines_, {});
}

std::string LibavWarnings::lines() {
    const std::lock_guard lock(mutex_);
    return lines_;
}

LogCapture::LogCapture() : outer_(std::exchange(capture, this)) {}

LogCapture::~LogCapture() {
    if (const std::string unread = take(); outer_ != nullptr && !unread.empty()) outer_->add(unread);
    capture = outer_;
}

int64_t duration_of(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame.duration;
#else
    return frame.pkt_duration;
#endif
}

void set_duration(AVFrame& frame, int64_t duration) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    frame.duration = duration;
#else
    frame.pkt_duration = duration;
#endif
}

bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
    return frame.interlaced_frame != 0;
#endif
}

bool has_top_field_first(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_TOP_FIELD_FIRST
    return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
    return frame.top_field_first != 0;
#endif
}

const uint8_t* side_data_of(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters& codec = *stream.codecpar;
    const auto* found = av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data, type);
    return found == nullptr ? nullptr : found->data;
#else
    return av_stream_get_side_data(&stream, type, nullptr);
#endif
}

}  // namespace framelane
