#include "pipeline/media/libav.hpp"

#include <array>
#include <cstdlib>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/text.hpp"

namespace framelane::media {
namespace {

thread_local Complaints* capture = nullptr;

Complaints* listener_of(void* source, int level, std::string_view text) {
    if (source == nullptr || level > AV_LOG_INFO) return nullptr;
    const AVClass* kind = *static_cast<const AVClass**>(source);
    if (kind == avformat_get_class() && level <= AV_LOG_ERROR)
        return static_cast<Complaints*>(static_cast<AVFormatContext*>(source)->opaque);
    // Decoders call many harmless things errors. Concealment means that the picture suffered.
    if (kind == avcodec_get_class() &&
        (text.starts_with("concealing") || text.starts_with("error while decoding")))
        return static_cast<Complaints*>(static_cast<AVCodecContext*>(source)->opaque);
    return nullptr;
}

void route_log(void* source, int level, const char* format, va_list arguments) {
    Complaints* listener = listener_of(source, level, format);
    if (listener == nullptr && level <= AV_LOG_WARNING) listener = capture;
    if (listener == nullptr) return;
    std::array<char, 512> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    listener->add(std::string(trimmed(line.data())));
}

}  // namespace

AvFrame make_video_frame(AVPixelFormat format, int width, int height) {
    AvFrame frame = make_frame();
    frame->format = format, frame->width = width, frame->height = height;
    check(av_frame_get_buffer(frame.get(), 64), "cannot allocate a frame");
    return frame;
}

AvFrame without_pixels(const AVFrame& frame) {
    AvFrame facts = make_frame();
    check(av_frame_copy_props(facts.get(), &frame), "cannot copy a frame's properties");
    facts->format = frame.format, facts->width = frame.width, facts->height = frame.height;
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
        av_log_set_callback(route_log);
        avdevice_register_all();
        avformat_network_init();
    });
}

void Complaints::add(std::string text) {
    const std::lock_guard lock(mutex_);
    if (lines_.size() < 4096) lines_ += (lines_.empty() ? "" : "\n") + std::move(text);
}

std::string Complaints::take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lines_, {});
}

LogCapture::LogCapture() : outer_(std::exchange(capture, this)) {}

LogCapture::~LogCapture() {
    capture = outer_;
}

int64_t duration_of(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame.duration;
#else
    return frame.pkt_duration;
#endif
}

const int32_t* display_matrix_of(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters& codec = *stream.codecpar;
    const auto* found =
        av_packet_side_data_get(codec.coded_side_data, codec.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return found == nullptr ? nullptr : reinterpret_cast<const int32_t*>(found->data);
#else
    return reinterpret_cast<const int32_t*>(
        av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#endif
}

}  // namespace framelane::media
