#include "pipeline/output/video/frame_exporter.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}

namespace framelane {
namespace {

Pixels plane_of(const AVFrame& frame, int index, Size size, int channels = 1) {
    return {frame.data[index], size, frame.linesize[index], channels};
}

std::array<Pixels, 3> yuv420_planes(const AVFrame& frame) {
    const Size size{frame.width, frame.height};
    return {plane_of(frame, 0, size), plane_of(frame, 1, half_size(size)),
            plane_of(frame, 2, half_size(size))};
}

LumaWeights weights_for(Size size) {
    return is_high_definition(size) ? bt709 : bt601;
}

/// The frame keeps the memory alive.
AvFrame frame_on(const std::array<Pixels, 3>& planes, Buffer memory) {
    AvFrame frame = make_frame();
    frame->format = AV_PIX_FMT_YUV420P;
    frame->width = planes[0].size.width;
    frame->height = planes[0].size.height;
    for (size_t i = 0; i < planes.size(); ++i) {
        frame->data[i] = planes[i].data;
        frame->linesize[i] = static_cast<int>(planes[i].pitch);
    }
    const auto release = [](void* owner, uint8_t* /*data*/) { delete static_cast<Buffer*>(owner); };
    frame->buf[0] = allocated(av_buffer_create(planes[0].data, planes[0].pitch * frame->height * 3 / 2,
                                               release, new Buffer(std::move(memory)), 0));
    return frame;
}

/// It is several times as quick as libswscale's way from RGB.
AvFrame in_full_range(AvFrame frame) {
    const std::array<Pixels, 3> planes = yuv420_planes(*frame);
    for (size_t i = 0; i < planes.size(); ++i) {
        std::array<uint8_t, 256> table{};
        for (int level = 0; level < 256; ++level)
            table[level] = saturate(static_cast<int>(
                std::lround(i == 0 ? (level - 16) * 255.0 / 219 : 128 + (level - 128) * 255.0 / 224)));
        for (int y = 0; y < planes[i].size.height; ++y)
            for (uint8_t& level : std::span(&planes[i](0, y), planes[i].size.width)) level = table[level];
    }
    frame->format = AV_PIX_FMT_YUVJ420P;
    return frame;
}

}  // namespace

AvFrame FrameExporter::render(Frame& frame, Size size, AVPixelFormat format) {
    if (format == AV_PIX_FMT_GRAY8) return download(resized(backend_, frame.luma(backend_), size));
    if (format == AV_PIX_FMT_YUV420P) return render_yuv420(frame, size, weights_for(size));
    if (format == AV_PIX_FMT_YUVJ420P) return in_full_range(render_yuv420(frame, size, bt601));

    const AvFrame rgb = download(drawn(frame, size));
    // libswscale complains of the formats that name their range.
    const bool is_jpeg = format == AV_PIX_FMT_YUVJ444P;
    converter_.reset(allocated(
        sws_getCachedContext(converter_.release(), size.width, size.height, AV_PIX_FMT_RGB0, size.width,
                             size.height, is_jpeg ? AV_PIX_FMT_YUV444P : format,
                             SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP, nullptr, nullptr, nullptr)));
    constexpr int unchanged = 1 << 16;
    const int* matrix = sws_getCoefficients(SWS_CS_ITU601);
    if (is_jpeg) sws_setColorspaceDetails(converter_.get(), matrix, 1, matrix, 1, 0, unchanged, unchanged);
    AvFrame converted = make_video_frame(format, size.width, size.height);
    sws_scale(converter_.get(), rgb->data, rgb->linesize, 0, size.height, converted->data,
              converted->linesize);
    return converted;
}

AvFrame FrameExporter::render_for(const AVCodecContext& encoder, Frame& frame, Size size) {
    if (encoder.hw_frames_ctx == nullptr) return render(frame, size, encoder.pix_fmt);
    AvFrame out = make_frame();
    check(av_hwframe_get_buffer(encoder.hw_frames_ctx, out.get(), 0), "cannot allocate a frame on the GPU");
    convert_to_yuv420(frame, size, yuv420_planes(*out), weights_for(size));
    backend_.finish();  // The caller may now drop the frame, whose memory is another backend's.
    return out;
}

Picture FrameExporter::drawn(Frame& frame, Size size) {
    Picture rgba = to_rgba(backend_, resized(backend_, frame.picture(backend_), size));
    if (!overlay_ || !draws_on(frame) || !frame.mapping() ||
        (frame.detections.empty() && frame.outlines.empty()))
        return rgba;
    // Other outputs, and the viewer, may have the frame's own picture.
    if (rgba.data == frame.picture(backend_).data) rgba = copied(backend_, rgba);
    overlay_->draw(frame, frame.mapping()->showing(box_of(frame.size()), size), rgba.as<Rgba>());
    return rgba;
}

void FrameExporter::convert_to_yuv420(Frame& frame, Size size, const Planes& planes, LumaWeights weights) {
    const Picture rgba = drawn(frame, size);

    frame.convert_to_yuv420(backend_,
                            {rgba.as<Rgba>(), planes[0], planes[1], planes[2], RgbMatrix::make(weights)},
                            YuvMatrix::make(weights, false));
}

AvFrame FrameExporter::render_yuv420(Frame& frame, Size size, LumaWeights weights) {
    // The chroma planes lie side by side below the luma, so that one copy brings all three to the host.
    const Size half = half_size(size);
    const int half_pitch = round_up(half.width, 64);
    const auto planes_in = [&](Pixels block) -> Planes {
        return {block.crop({0, 0, 2 * half.width, 2 * half.height}),
                block.crop({0, 2 * half.height, half.width, half.height}),
                block.crop({half_pitch, 2 * half.height, half.width, half.height})};
    };
    Picture block = backend_.image({2 * half_pitch, 3 * half.height});
    convert_to_yuv420(frame, size, planes_in(block), weights);
    if (backend_.cuda_handles()) block = copied(backend_, block, Memory::host);
    backend_.finish();
    return frame_on(planes_in(block), block.owner);
}

AvFrame FrameExporter::download(const Picture& picture) {
    AvFrame out = make_video_frame(picture.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB0,
                                   picture.size.width, picture.size.height);
    backend_.copy(picture, plane_of(*out, 0, picture.size, picture.channels));
    backend_.finish();
    return out;
}

}  // namespace framelane
