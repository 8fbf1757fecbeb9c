// FFmpeg's libraries: ownership, errors, logging, and everything that differs between their versions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavdevice/avdevice.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace framelane {

template <auto Free>
struct FreeWith {
    template <class T>
    void operator()(T* object) const {
        if constexpr (std::is_invocable_v<decltype(Free), T**> && !std::is_invocable_v<decltype(Free), T*>)
            Free(&object);
        else
            Free(object);
    }
};

template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

using AvFrame = Owned<AVFrame, av_frame_free>;
using AvPacket = Owned<AVPacket, av_packet_free>;
using AvCodec = Owned<AVCodecContext, avcodec_free_context>;
using AvParameters = Owned<AVCodecParameters, avcodec_parameters_free>;
using AvBuffer = Owned<AVBufferRef, av_buffer_unref>;
using AvInput = Owned<AVFormatContext, avformat_close_input>;

template <class T>
T* allocated(T* object) {
    if (object == nullptr) throw std::bad_alloc();
    return object;
}

inline AvFrame make_frame() {
    return AvFrame(allocated(av_frame_alloc()));
}
inline AvPacket make_packet() {
    return AvPacket(allocated(av_packet_alloc()));
}
/// It shares the data.
inline AvPacket copy_of(const AVPacket& packet) {
    return AvPacket(allocated(av_packet_clone(&packet)));
}
AvFrame make_video_frame(AVPixelFormat format, int width, int height);

/// Sound in the encoder's format. With no samples it has no buffer yet.
AvFrame make_silence(const AVCodecContext& encoder, int samples);

/// For sound or subtitles whose packets have times in `time_base`. Throws `Error`.
AvCodec open_decoder(const AVCodecParameters& input, AVRational time_base);

inline double seconds_of(int64_t ticks, AVRational time_base) {
    return static_cast<double>(ticks) * av_q2d(time_base);
}

/// Empty if there is none.
std::string tag_of(const AVDictionary* tags, const char* key);
/// An empty value sets nothing.
void set_tag(AVDictionary*& tags, const char* key, const std::string& value);

/// Its format, size and times, which hold on to no surface of a decoder.
AvFrame without_pixels(const AVFrame& frame);

class AvOptions {
public:
    AvOptions() = default;
    AvOptions(const AvOptions&) = delete;
    AvOptions& operator=(const AvOptions&) = delete;
    ~AvOptions() { av_dict_free(&entries_); }

    void set(const std::string& key, const std::string& value) {
        av_dict_set(&entries_, key.c_str(), value.c_str(), 0);
    }
    /// Takes `key=value:key=value`.
    void add(const char* pairs) { av_dict_parse_string(&entries_, pairs, "=", ":", 0); }
    /// libav removes the entries that it understood.
    bool has(const std::string& key) const {
        return av_dict_get(entries_, key.c_str(), nullptr, 0) != nullptr;
    }
    AVDictionary** get() { return &entries_; }

private:
    AVDictionary* entries_ = nullptr;
};

std::string error_text(int status);

/// Passes on a status that is not negative. Otherwise throws `Error`: "`context`: the reason".
int check(int status, std::string_view context);

/// Registers devices, and takes over libav's log, which is noisy even for healthy files. A guest leaves the
/// log to its host.
void initialize_libav();

// Inside another program, these two keep our codecs out of its log.
AvCodec make_codec(const AVCodec& codec);
int find_stream_info(AVFormatContext& format);

/// What a demuxer or decoder logged about faults. Point its `opaque` here.
class LibavWarnings {
public:
    void add(std::string text);
    /// Those since the last call, one per line.
    std::string take();
    /// The same, but they stay.
    std::string lines();

private:
    std::mutex mutex_;
    std::string lines_;
};

/// While it lives, it gets the warnings and errors that any part of libav logs on this thread. A status says
/// little of why something does not open. What it still holds at its end goes to the one around it.
class LogCapture : public LibavWarnings {
public:
    LogCapture();
    ~LogCapture();
    LogCapture(const LogCapture&) = delete;
    LogCapture& operator=(const LogCapture&) = delete;

private:
    LibavWarnings* outer_;
};

/// In the stream's time base; 0 if unknown.
int64_t duration_of(const AVFrame& frame);
void set_duration(AVFrame& frame, int64_t duration);
bool is_interlaced(const AVFrame& frame);
bool has_top_field_first(const AVFrame& frame);
/// Null if it has none.
const uint8_t* side_data_of(const AVStream& stream, AVPacketSideDataType type);

}  // namespace framelane
