// A stand-in for libnvidia-encode.so.1, which runs FFmpeg's real NVENC code and ours. It encodes H.264 with
// x264, and holds back and reorders frames as the card's B-frames would. With STAND_IN_NVENC_HAS_HEVC it
// encodes 10-bit HEVC instead, with x265.
//
// STAND_IN_NVENC_SESSIONS limits the sessions, as a GeForce does. STAND_IN_NVENC_REFUSAL is a status that
// every session is refused with, and STAND_IN_NVENC_IS_OLD makes the driver too old. Each session adds a line
// about itself to the file that STAND_IN_NVENC_LOG names.
#include <dlfcn.h>
#include <ffnvcodec/nvEncodeAPI.h>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <fstream>
#include <list>
#include <string>
#include <vector>

namespace {

struct Surface {
    uint8_t* pixels;  ///< YV12 or P010.
    uint32_t pitch;
    std::vector<uint8_t> host_memory;  ///< Empty if the pixels are on the device.
};

struct Session {
    void* cuda_context;
    NV_ENC_INITIALIZE_PARAMS parameters{};
    NV_ENC_CONFIG config{};  // NOLINT(bugprone-invalid-enum-default-initialization): NVIDIA asks for zeros.
    AVCodecContext* encoder = nullptr;
    std::list<Surface> surfaces;
    std::deque<AVPacket*> waiting;  ///< The output buffers of the frames that are held back.
    int from_device = 0, from_host = 0, unread = 0, most_unread = 0;

    bool is_high_profile() const {
        return std::memcmp(&config.profileGUID, &NV_ENC_H264_PROFILE_HIGH_GUID, sizeof(GUID)) == 0;
    }
};

std::atomic<int> open_sessions = 0;

Session& session_of(void* handle) {
    return *static_cast<Session*>(handle);
}

bool has_hevc() {
    return std::getenv("STAND_IN_NVENC_HAS_HEVC") != nullptr;
}

NV_ENC_BUFFER_FORMAT surface_format() {
    return has_hevc() ? NV_ENC_BUFFER_FORMAT_YUV420_10BIT : NV_ENC_BUFFER_FORMAT_YV12;
}

/// Has the frame show the planes of a P010 surface, which it keeps in `samples`.
void unpack_p010(const std::vector<uint8_t>& pixels, int pitch, std::vector<uint16_t>& samples,
                 AVFrame& frame) {
    const auto* in = reinterpret_cast<const uint16_t*>(pixels.data());
    const size_t luma = pixels.size() / 3;
    samples.resize(luma * 3 / 2);
    for (size_t i = 0; i < samples.size(); ++i)
        samples[i < luma ? i : luma + i % 2 * luma / 4 + (i - luma) / 2] = in[i] >> 6;
    frame.format = AV_PIX_FMT_YUV420P10;
    for (int plane = 0; plane < 3; ++plane) {
        frame.data[plane] = reinterpret_cast<uint8_t*>(&samples[plane == 0 ? 0 : luma * (3 + plane) / 4]);
        frame.linesize[plane] = plane == 0 ? pitch : pitch / 2;
    }
}

void open_encoder(Session& session) {
    const NV_ENC_CONFIG_H264& h264 = session.config.encodeCodecConfig.h264Config;
    avcodec_free_context(&session.encoder);
    AVCodecContext& encoder = *(session.encoder = avcodec_alloc_context3(
                                    avcodec_find_encoder_by_name(has_hevc() ? "libx265" : "libx264")));
    encoder.width = static_cast<int>(session.parameters.encodeWidth);
    encoder.height = static_cast<int>(session.parameters.encodeHeight);
    encoder.pix_fmt = has_hevc() ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
    encoder.time_base = {1, 120000};
    encoder.framerate = {static_cast<int>(session.parameters.frameRateNum),
                         static_cast<int>(session.parameters.frameRateDen)};
    if (!has_hevc()) encoder.colorspace = static_cast<AVColorSpace>(h264.h264VUIParameters.colourMatrix);
    encoder.gop_size = static_cast<int>(session.config.gopLength);
    encoder.max_b_frames = has_hevc() ? 0 : session.config.frameIntervalP - 1;
    encoder.thread_count = 1;
    if (!has_hevc() && h264.disableSPSPPS != 0) encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_opt_set(encoder.priv_data, "preset", "superfast", 0);
    av_opt_set(encoder.priv_data, "tune", "zerolatency", 0);
    av_opt_set(encoder.priv_data, "x264-params", "qp=21:b-adapt=0:scenecut=0", 0);
    av_opt_set(encoder.priv_data, "x265-params", "qp=15:log-level=none", 0);
    if (avcodec_open2(&encoder, nullptr, nullptr) < 0) std::abort();
}

void send_to_encoder(Session& session, const AVFrame* frame) {
    avcodec_send_frame(session.encoder, frame);
    while (!session.waiting.empty() && avcodec_receive_packet(session.encoder, session.waiting.front()) == 0)
        session.waiting.pop_front();
}

void take_picture(Session& session, const NV_ENC_PIC_PARAMS& picture) {
    if (session.encoder == nullptr) open_encoder(session);
    const Surface& surface = *static_cast<Surface*>(picture.inputBuffer);
    const size_t luma_bytes = size_t{surface.pitch} * session.parameters.encodeHeight;
    std::vector<uint8_t> pixels = surface.host_memory;
    ++(pixels.empty() ? session.from_device : session.from_host);
    if (pixels.empty()) {
        static const auto download = reinterpret_cast<int (*)(void*, const void*, size_t)>(
            dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemcpyDtoH_v2"));
        pixels.resize(luma_bytes * 3 / 2);
        if (download(pixels.data(), surface.pixels, pixels.size()) != 0) std::abort();
    }
    const int pitch = static_cast<int>(surface.pitch);
    AVFrame* frame = av_frame_alloc();
    frame->format = AV_PIX_FMT_YUV420P;
    frame->width = session.encoder->width;
    frame->height = session.encoder->height;
    frame->pts = static_cast<int64_t>(picture.inputTimeStamp);
    std::ranges::copy(std::vector{pixels.data(), &pixels[luma_bytes * 5 / 4], &pixels[luma_bytes]},
                      frame->data);
    std::ranges::copy(std::vector{pitch, pitch / 2, pitch / 2}, frame->linesize);
    std::vector<uint16_t> samples;
    if (has_hevc()) unpack_p010(pixels, pitch, samples, *frame);
    session.waiting.push_back(static_cast<AVPacket*>(picture.outputBitstream));
    session.most_unread = std::max(session.most_unread, session.unread++);
    send_to_encoder(session, frame);
    av_frame_free(&frame);
}

/// Success means that all frames so far are encoded. x264 gets there only by ending, so each group of
/// B-frames has an encoder of its own.
NVENCSTATUS encode_picture(void* handle, NV_ENC_PIC_PARAMS* picture) {
    Session& session = session_of(handle);
    const bool ends = (picture->encodePicFlags & NV_ENC_PIC_FLAG_EOS) != 0;
    if (!ends) take_picture(session, *picture);
    const int frames = session.from_device + session.from_host;
    if (!session.waiting.empty() && (ends || frames % (session.config.frameIntervalP + 1) == 0)) {
        send_to_encoder(session, nullptr);
        open_encoder(session);
    }
    return session.waiting.empty() ? NV_ENC_SUCCESS : NV_ENC_ERR_NEED_MORE_INPUT;
}

NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS* parameters, void** handle) {
    if (const char* status = std::getenv("STAND_IN_NVENC_REFUSAL"); status != nullptr)
        return static_cast<NVENCSTATUS>(std::stoi(status));
    const char* limit = std::getenv("STAND_IN_NVENC_SESSIONS");
    if (limit != nullptr && open_sessions >= std::stoi(limit)) return NV_ENC_ERR_OUT_OF_MEMORY;
    ++open_sessions;
    *handle = new Session{parameters->device};
    return NV_ENC_SUCCESS;
}

NVENCSTATUS close_session(void* handle) {
    Session& session = session_of(handle);
    const NV_ENC_RC_PARAMS& rate = session.config.rcParams;
    if (const char* log = std::getenv("STAND_IN_NVENC_LOG"); log != nullptr && session.encoder != nullptr)
        std::ofstream(log, std::ios::app)
            << "context=" << session.cuda_context << " from_device=" << session.from_device
            << " from_host=" << session.from_host
            << " profile=" << (session.is_high_profile() ? "high" : "other")
            << " rate_control=" << (rate.rateControlMode == NV_ENC_PARAMS_RC_CONSTQP ? "constqp" : "capped")
            << " b_frames=" << session.config.frameIntervalP - 1 << " held=" << session.most_unread << '\n';
    avcodec_free_context(&session.encoder);
    delete &session;
    --open_sessions;
    return NV_ENC_SUCCESS;
}

void offer_set_up(NV_ENCODE_API_FUNCTION_LIST& api) {
    api.nvEncOpenEncodeSessionEx = open_session;
    api.nvEncDestroyEncoder = close_session;
    api.nvEncGetLastErrorString = [](void* /*handle*/) { return "refused by the stand-in"; };
    api.nvEncGetEncodeGUIDCount = [](void* /*handle*/, uint32_t* count) {
        *count = 1;
        return NV_ENC_SUCCESS;
    };
    api.nvEncGetEncodeGUIDs = [](void* /*handle*/, GUID* codecs, uint32_t /*room*/, uint32_t* /*count*/) {
        *codecs = has_hevc() ? NV_ENC_CODEC_HEVC_GUID : NV_ENC_CODEC_H264_GUID;
        return NV_ENC_SUCCESS;
    };
    api.nvEncGetEncodeCaps = [](void* /*handle*/, GUID /*codec*/, NV_ENC_CAPS_PARAM* question, int* answer) {
        const NV_ENC_CAPS asked = question->capsToQuery;
        *answer = asked == NV_ENC_CAPS_WIDTH_MAX || asked == NV_ENC_CAPS_HEIGHT_MAX ? 4096 : 3;
        return NV_ENC_SUCCESS;
    };
    api.nvEncGetEncodePresetConfigEx = [](void* /*handle*/, GUID /*codec*/, GUID /*preset*/,
                                          NV_ENC_TUNING_INFO tuning, NV_ENC_PRESET_CONFIG* preset) {
        preset->presetCfg.frameIntervalP = tuning == NV_ENC_TUNING_INFO_HIGH_QUALITY ? 4 : 1;
        return NV_ENC_SUCCESS;
    };
    api.nvEncInitializeEncoder = [](void* handle, NV_ENC_INITIALIZE_PARAMS* parameters) {
        session_of(handle).parameters = *parameters;
        session_of(handle).config = *parameters->encodeConfig;
        // FFmpeg holds a lock just now that x265 needs in order to open.
        if (!has_hevc()) open_encoder(session_of(handle));
        return NV_ENC_SUCCESS;
    };
    api.nvEncGetSequenceParams = [](void* handle, NV_ENC_SEQUENCE_PARAM_PAYLOAD* payload) {
        const AVCodecContext& encoder = *session_of(handle).encoder;
        std::memcpy(payload->spsppsBuffer, encoder.extradata, encoder.extradata_size);
        *payload->outSPSPPSPayloadSize = encoder.extradata_size;
        return NV_ENC_SUCCESS;
    };
    api.nvEncSetIOCudaStreams = [](auto... /*arguments*/) { return NV_ENC_SUCCESS; };
}

void offer_inputs(NV_ENCODE_API_FUNCTION_LIST& api) {
    api.nvEncCreateInputBuffer = [](void* handle, NV_ENC_CREATE_INPUT_BUFFER* buffer) {
        Surface& surface = session_of(handle).surfaces.emplace_back(
            Surface{nullptr, buffer->width, std::vector<uint8_t>(buffer->width * buffer->height * 3 / 2)});
        buffer->inputBuffer = &surface;
        return buffer->bufferFmt == NV_ENC_BUFFER_FORMAT_YV12 ? NV_ENC_SUCCESS : NV_ENC_ERR_UNSUPPORTED_PARAM;
    };
    api.nvEncLockInputBuffer = [](void* /*handle*/, NV_ENC_LOCK_INPUT_BUFFER* lock) {
        lock->bufferDataPtr = static_cast<Surface*>(lock->inputBuffer)->host_memory.data();
        lock->pitch = static_cast<Surface*>(lock->inputBuffer)->pitch;
        return NV_ENC_SUCCESS;
    };
    api.nvEncRegisterResource = [](void* handle, NV_ENC_REGISTER_RESOURCE* resource) {
        resource->registeredResource = &session_of(handle).surfaces.emplace_back(
            Surface{static_cast<uint8_t*>(resource->resourceToRegister), resource->pitch});
        return resource->bufferFormat == surface_format() ? NV_ENC_SUCCESS : NV_ENC_ERR_UNSUPPORTED_PARAM;
    };
    api.nvEncMapInputResource = [](void* /*handle*/, NV_ENC_MAP_INPUT_RESOURCE* map) {
        map->mappedResource = map->registeredResource;
        map->mappedBufferFmt = surface_format();
        return NV_ENC_SUCCESS;
    };
    api.nvEncUnlockInputBuffer = api.nvEncDestroyInputBuffer = api.nvEncUnmapInputResource =
        api.nvEncUnregisterResource = [](void* /*handle*/, void* /*surface*/) { return NV_ENC_SUCCESS; };
}

void offer_outputs(NV_ENCODE_API_FUNCTION_LIST& api) {
    api.nvEncEncodePicture = encode_picture;
    api.nvEncCreateBitstreamBuffer = [](void* /*handle*/, NV_ENC_CREATE_BITSTREAM_BUFFER* buffer) {
        buffer->bitstreamBuffer = av_packet_alloc();
        return NV_ENC_SUCCESS;
    };
    api.nvEncLockBitstream = [](void* handle, NV_ENC_LOCK_BITSTREAM* lock) {
        const AVPacket& packet = *static_cast<AVPacket*>(lock->outputBitstream);
        lock->bitstreamBufferPtr = packet.data;
        lock->bitstreamSizeInBytes = packet.size;
        lock->outputTimeStamp = packet.pts;
        lock->pictureType = (packet.flags & AV_PKT_FLAG_KEY) != 0 ? NV_ENC_PIC_TYPE_IDR : NV_ENC_PIC_TYPE_P;
        --session_of(handle).unread;
        return NV_ENC_SUCCESS;
    };
    api.nvEncUnlockBitstream = [](void* /*handle*/, void* /*buffer*/) { return NV_ENC_SUCCESS; };
    api.nvEncDestroyBitstreamBuffer = [](void* /*handle*/, void* buffer) {
        auto* packet = static_cast<AVPacket*>(buffer);
        av_packet_free(&packet);
        return NV_ENC_SUCCESS;
    };
}

}  // namespace

NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(uint32_t* version) {
    *version = (std::getenv("STAND_IN_NVENC_IS_OLD") != nullptr ? 1 : 99) << 4;
    return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* api) {
    offer_set_up(*api);
    offer_inputs(*api);
    offer_outputs(*api);
    return NV_ENC_SUCCESS;
}
