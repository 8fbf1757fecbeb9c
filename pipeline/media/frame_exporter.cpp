#include "pipeline/media/frame_exporter.hpp"

#include "pipeline/media/overlay.hpp"

namespace framelane::media {
namespace {

Pixels plane_of(const AVFrame& frame, int index, Size size, int channels = 1) {
    return {frame.data[index], size, frame.linesize[index], channels};
}

template <class T>
void fill_rect(ImageView<T> plane, Rect rect, T value) {
    for (int y = rect.y; y < rect.y + rect.height; ++y) std::fill_n(&plane(rect.x, y), rect.width, value);
}

}  // namespace

AvFrame FrameExporter::render(Frame& frame, Size size, AVPixelFormat format) {
    const Mapping mapping = frame.mapping().value_or(Mapping{}).showing(box_of(frame.size()), size);
    const Findings findings = overlay_ && frame.mapping() ? Findings(frame) : Findings{};
    if (format == AV_PIX_FMT_GRAY8) return download(resized(backend_, frame.luma(backend_), size));

    const Picture rgba = to_rgba(backend_, resized(backend_, frame.picture(backend_), size));
    if (format == AV_PIX_FMT_YUV420P) return render_yuv420(rgba, findings, mapping);

    const AvFrame drawn = download(rgba);
    draw_findings(findings, mapping, size, [&](Rect rect, Rgba color) {
        fill_rect(plane_of(*drawn, 0, size, 4).as<Rgba>(), rect, color);
    });
    converter_.reset(allocated(sws_getCachedContext(
        converter_.release(), size.width, size.height, AV_PIX_FMT_RGB0, size.width, size.height, format,
        SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP, nullptr, nullptr, nullptr)));
    AvFrame converted = make_video_frame(format, size.width, size.height);
    sws_scale(converter_.get(), drawn->data, drawn->linesize, 0, size.height, converted->data,
              converted->linesize);
    return converted;
}

AvFrame FrameExporter::render_yuv420(const Picture& rgba, const Findings& findings, const Mapping& mapping) {
    const Size half = half_size(rgba.size), even{2 * half.width, 2 * half.height};
    const RgbMatrix matrix = RgbMatrix::make(is_high_definition(rgba.size) ? bt709 : bt601);
    const Picture luma = backend_.image(even), u = backend_.image(half), v = backend_.image(half);
    backend_.for_each_pixel(half, RgbaToYuv420{rgba.as<Rgba>(), luma, u, v, matrix});

    AvFrame out = make_video_frame(AV_PIX_FMT_YUV420P, even.width, even.height);
    const Pixels planes[] = {plane_of(*out, 0, even), plane_of(*out, 1, half), plane_of(*out, 2, half)};
    backend_.copy(luma, planes[0]), backend_.copy(u, planes[1]), backend_.copy(v, planes[2]);
    backend_.finish();
    draw_findings(findings, mapping, rgba.size, [&](Rect rect, Rgba color) {
        const Yuv yuv = matrix(color);
        const Rect chroma = Box{rect.x / 2.0, rect.y / 2.0, rect.width / 2.0, rect.height / 2.0}.enclosing();
        fill_rect(planes[0], rect, yuv.y), fill_rect(planes[1], chroma, yuv.u),
            fill_rect(planes[2], chroma, yuv.v);
    });
    return out;
}

AvFrame FrameExporter::download(const Picture& picture) {
    AvFrame out = make_video_frame(picture.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB0,
                                   picture.size.width, picture.size.height);
    backend_.copy(picture, plane_of(*out, 0, picture.size, picture.channels));
    backend_.finish();
    return out;
}

}  // namespace framelane::media
