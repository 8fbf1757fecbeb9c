#include "pipeline/input/decode/decoder.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/decode/entry_points.hpp"
#include "pipeline/input/decode/transparency.hpp"
#include "pipeline/libav/cuda_device.hpp"
#include "pipeline/libav/hardware_codecs.hpp"
#include "pipeline/libav/log_phrases.hpp"

namespace framelane {
namespace {

void* nvdec_library() {
    static void* const library = dlopen("libnvcuvid.so.1", RTLD_LAZY);
    return library;
}

bool can_use_nvdec(const AVCodec& codec) {
    if (av_codec_is_decoder(&codec) == 0 || codec.wrapper_name != nullptr) return false;
    // NVDEC would give JPEG's full chroma as 4:2:0, and is no quicker at it.
    if (codec.id == AV_CODEC_ID_MJPEG) return false;
    for (int i = 0; const AVCodecHWConfig* config = avcodec_get_hw_config(&codec, i); ++i)
        if (config->device_type == AV_HWDEVICE_TYPE_CUDA) return true;
    return false;
}

/// If NVDEC then refuses the stream, libavcodec asks again without that format.
AVPixelFormat prefer_cuda(AVCodecContext* context, const AVPixelFormat* formats) {
    const bool even =
        context->coded_width % 2 == 0 && context->coded_height % 2 == 0;  // NVDEC would distort others.
    for (; *formats != AV_PIX_FMT_NONE; ++formats) {
        const bool is_software = (av_pix_fmt_desc_get(*formats)->flags & AV_PIX_FMT_FLAG_HWACCEL) == 0;
        if (is_software || (even && *formats == AV_PIX_FMT_CUDA)) break;
    }
    return *formats;
}

/// NVDEC conceals damage without a word. The commonest kind, a zeroed part of a disk, shows in the bytes:
/// these codecs allow a run of zeros only before a start code or at the end.
bool has_hole(const AVPacket& packet, AVCodecID codec) {
    if (codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC) return false;
    const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
    constexpr std::array<char, 16> zeros{};
    const size_t run = bytes.find(zeros.data(), 0, zeros.size()), after = bytes.find_first_not_of('\0', run);
    return after != std::string_view::npos && bytes[after] != 1;
}

/// Each thread holds a frame or two, so very large frames get fewer.
int software_threads(const AVCodecParameters& stream) {
    const int64_t affordable =
        (int64_t{1} << 27) / std::max<int64_t>(int64_t{stream.width} * stream.height, 1);
    return static_cast<int>(
        std::clamp<int64_t>(std::min<int64_t>(std::thread::hardware_concurrency() + 1, affordable), 1, 16));
}

}  // namespace

Decoder::Decoder(const AVStream& stream, const std::optional<CudaHandles>& gpu, Use use) : use_(use) {
    const AVCodecParameters& parameters = *stream.codecpar;
    check_picture_size({parameters.width, parameters.height});
    if (const char* name = decoder_for_alpha(stream)) {
        const AVCodec* codec = avcodec_find_decoder_by_name(name);
        if (codec != nullptr && open(*codec, stream, nullptr)) return;
        throw Error(fmt::format("its video has transparent parts, which FFmpeg reads only with {}", name));
    }
    if (const AvBuffer device = gpu ? share_device(*gpu) : nullptr) {
        // The first decoder of a codec is not always the one that can use hardware.
        void* position = nullptr;
        while (const AVCodec* codec = av_codec_iterate(&position))
            if (codec->id == parameters.codec_id && can_use_nvdec(*codec) &&
                open(*codec, stream, device.get()))
                return;
    }
    const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
    if (codec == nullptr || !open(*codec, stream, nullptr))
        throw Error(fmt::format("this build of FFmpeg cannot decode its video ({})",
                                avcodec_get_name(parameters.codec_id)));
}

Decoder::~Decoder() {
    if (tries_gpu()) setup_pass_ = CaptureGate::for_whole_device();
}

bool Decoder::open(const AVCodec& codec, const AVStream& stream, AVBufferRef* device) {
    context_ = make_codec(codec);
    check(avcodec_parameters_to_context(context_.get(), stream.codecpar), "cannot set up the decoder");
    context_->opaque = &warnings_;
    context_->framerate = {0, 1};  // A raw demuxer may have made it up.
    context_->pkt_timebase = stream.time_base;
    context_->max_pixels = max_pixels + max_pixels / 8;  // It counts padding too.
    context_->flags |= AV_CODEC_FLAG_UNALIGNED;          // Or a crop at the left is not exact.
    context_->thread_count = use_ == Use::segments ? 1 : software_threads(*stream.codecpar);
    // Each frame thread delays the output by a frame.
    if (use_ == Use::live && stream.codecpar->height <= 1200) context_->thread_type = FF_THREAD_SLICE;
    if (device != nullptr) {
        context_->hw_device_ctx = allocated(av_buffer_ref(device));
        context_->get_format = prefer_cuda;
        // A few threads keep NVDEC fed while we wait for a frame. More would only take surfaces.
        context_->thread_count = use_ == Use::file ? 3 : 1;
    }
    return avcodec_open2(context_.get(), &codec, nullptr) >= 0;
}

void Decoder::send(const AVPacket* packet) {
    if (packet != nullptr && packet->size == 0)
        return;  // A repeated frame; libavcodec would take it for the end.
    draining_ = packet == nullptr;
    if (use_ == Use::segments && draining_) {
        fillers_left_ = last_idr_ ? context_->has_b_frames : 0;
        return;
    }
    if (use_ == Use::segments) {
        frames_inside_ += is_shown(*packet) ? 1 : 0;
        if (has_mark(*packet, Mark::h264_idr)) last_idr_.reset(allocated(av_packet_clone(packet)));
    }
    if (packet != nullptr && context_->hw_device_ctx != nullptr)
        damaged_ |= has_hole(*packet, context_->codec_id);
    if (packet != nullptr && tries_gpu() && (!has_decoded_ || (packet->flags & AV_PKT_FLAG_KEY) != 0)) {
        if (!setup_pass_ || has_decoded_) setup_pts_ = packet->pts;
        setup_pass_ = CaptureGate::for_whole_device();
    }
    const int status = avcodec_send_packet(context_.get(), packet);
    // With threads, that work goes on until its frame comes out.
    if (context_->thread_count == 1) setup_pass_.reset();
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (status < 0 && status != AVERROR_EOF) note_failure(status);
}

void Decoder::note_failure(int status) {
    damaged_ = true;
    if (status == AVERROR_PATCHWELCOME || status == AVERROR(ENOSYS))
        refusal_ = fmt::format("this kind of {} is not supported by this build of FFmpeg",
                               avcodec_get_name(context_->codec_id));
}

AvFrame Decoder::receive() {
    AvFrame frame = take_frame();
    while (!frame && draining_ && use_ == Use::segments && push_out_more()) frame = take_frame();
    frames_inside_ -= frame ? 1 : 0;
    ended_ = draining_ && !frame;
    has_decoded_ |= frame != nullptr;
    if (ended_ || (frame && frame->pts >= setup_pts_)) setup_pass_.reset();
    return frame;
}

/// Copies of an IDR frame, which libavcodec then discards, bring out the frames that it holds back and leave
/// the decoder open. If any is missing after that, it is drained after all. Returns false once nothing is
/// left to try.
bool Decoder::push_out_more() {
    if (needs_flush_ || (frames_inside_ == 0 && last_idr_)) return false;
    needs_flush_ = fillers_left_-- == 0;
    if (!needs_flush_) {
        last_idr_->flags |= AV_PKT_FLAG_DISCARD;
        last_idr_->pts = last_idr_->dts = AV_NOPTS_VALUE;
    }
    avcodec_send_packet(context_.get(), needs_flush_ ? nullptr : last_idr_.get());
    return true;
}

AvFrame Decoder::take_frame() {
    AvFrame frame = make_frame();
    // An error belongs to one frame, and others may be waiting behind it.
    for (int errors = 0; errors < 64; ++errors) {
        const int status = avcodec_receive_frame(context_.get(), frame.get());
        if (status >= 0) {
            damaged_ |= frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
            return frame;
        }
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) break;
        note_failure(status);
    }
    return nullptr;
}

void Decoder::flush() {
    if (tries_gpu()) setup_pass_ = CaptureGate::for_whole_device();
    avcodec_flush_buffers(context_.get());
    setup_pass_.reset();
    has_decoded_ = false;
    // Or H.264 withholds sound frames when the stream ends soon after an open GOP's key frame.
    context_->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
    ended_ = draining_ = false;
}

void Decoder::begin_segment(const AVPacket& first) {
    if (needs_flush_ || !has_mark(first, Mark::h264_idr)) flush();
    ended_ = draining_ = needs_flush_ = false;
    frames_inside_ = 0;
    last_idr_ = nullptr;
}

bool Decoder::take_damage() {
    const std::string logged = warnings_.take();
    if (says(Phrase::picture_too_large, logged))
        refusal_ =
            fmt::format("the picture is larger than the limit of {} million pixels", max_pixels / 1'000'000);
    return std::exchange(damaged_, false) || !logged.empty();
}

int busy_decoders() {
    // CUVIDDECODECAPS of NVIDIA's Video Codec SDK, whose header FFmpeg does not pass on.
    struct Capabilities {
        int32_t codec = 4, chroma_format = 1;  // H.264 in 4:2:0.
        std::array<uint32_t, 4> bit_depth_and_reserved{};
        uint8_t is_supported = 0, engines = 0;
        std::array<uint8_t, 62> rest{};
    } capabilities;
    void* library = nvdec_library();
    const auto ask = library == nullptr
                         ? nullptr
                         : reinterpret_cast<int (*)(Capabilities*)>(dlsym(library, "cuvidGetDecoderCaps"));
    const int engines = ask != nullptr && ask(&capabilities) == 0 ? capabilities.engines : 1;
    // The spare ones work while others wait or go on to their next segment.
    return std::max(engines + engines / 2, 1);
}

std::vector<std::string> nvdec_codecs() {
    std::vector<std::string> names;
    if (nvdec_library() == nullptr) return names;
    void* position = nullptr;
    while (const AVCodec* codec = av_codec_iterate(&position))
        if (can_use_nvdec(*codec)) names.emplace_back(codec->name);
    return names;
}

}  // namespace framelane
