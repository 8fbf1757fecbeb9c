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

RgbMatrix matrix_for(Size size) {
    return RgbMatrix::make(is_high_definition(size) ? bt709 : bt601);
}

}  // namespace

AvFrame FrameExporter::render(Frame& frame, Size size, AVPixelFormat format) {
    if (format == AV_PIX_FMT_GRAY8) return download(resized(backend_, frame.luma(backend_), size));
    if (format == AV_PIX_FMT_YUV420P) return render_yuv420(frame, size);

    const AvFrame rgb = download(drawn(frame, size));
    converter_.reset(allocated(sws_getCachedContext(
        converter_.release(), size.width, size.height, AV_PIX_FMT_RGB0, size.width, size.height, format,
        SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP, nullptr, nullptr, nullptr)));
    AvFrame converted = make_video_frame(format, size.width, size.height);
    sws_scale(converter_.get(), rgb->data, rgb->linesize, 0, size.height, converted->data,
              converted->linesize);
    return converted;
}

AvFrame FrameExporter::render_for(const AVCodecContext& encoder, Frame& frame, Size size) {
    if (encoder.hw_frames_ctx == nullptr) return render(frame, size, encoder.pix_fmt);
    AvFrame out = make_frame();
    check(av_hwframe_get_buffer(encoder.hw_frames_ctx, out.get(), 0), "cannot allocate a frame on the GPU");
    convert_to_yuv420(frame, size, yuv420_planes(*out));
    backend_.finish();  // The caller may now drop the frame, whose memory is another backend's.
    return out;
}

Picture FrameExporter::drawn(Frame& frame, Size size) {
    Picture rgba = to_rgba(backend_, resized(backend_, frame.picture(backend_), size));
    if (!overlay_ || !frame.mapping() || (frame.detections.empty() && frame.outlines.empty())) return rgba;
    // Other outputs, and the viewer, may have the frame's own picture.
    if (rgba.data == frame.picture(backend_).data) rgba = copied(backend_, rgba);
    overlay_->draw(frame, frame.mapping()->showing(box_of(frame.size()), size), rgba.as<Rgba>());
    return rgba;
}

void FrameExporter::convert_to_yuv420(Frame& frame, Size size, const Planes& planes) {
    const Picture rgba = drawn(frame, size);
    backend_.for_each_pixel(half_size(size),
                            RgbaToYuv420{rgba.as<Rgba>(), planes[0], planes[1], planes[2], matrix_for(size)});
}

AvFrame FrameExporter::render_yuv420(Frame& frame, Size size) {
    const Size half = half_size(size), even{2 * half.width, 2 * half.height};
    const std::array converted{backend_.image(even), backend_.image(half), backend_.image(half)};
    convert_to_yuv420(frame, size, {converted[0], converted[1], converted[2]});

    AvFrame out = make_video_frame(AV_PIX_FMT_YUV420P, even.width, even.height);
    const Planes planes = yuv420_planes(*out);
    for (size_t i = 0; i < planes.size(); ++i) backend_.copy(converted[i], planes[i]);
    backend_.finish();
    return out;
}

AvFrame FrameExporter::download(const Picture& picture) {
    AvFrame out = make_video_frame(picture.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB0,
                                   picture.size.width, picture.size.height);
    backend_.copy(picture, plane_of(*out, 0, picture.size, picture.channels));
    backend_.finish();
    return out;
}

}  // namespace framelane
