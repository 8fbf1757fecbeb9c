#include "pipeline/output/video/frame_exporter.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
}

#include <array>
#include <utility>

#include "kernels/recoloring.hpp"
#include "pipeline/libav/picture_marks.hpp"
#include "pipeline/output/video/video_formats.hpp"

namespace framelane {
namespace {

Pixels plane_of(const AVFrame& frame, int index, Size size, int channels = 1) {
    return {frame.data[index], size, frame.linesize[index], channels};
}

template <class Sample>
PlaneSet<Sample> planes_of(const AVFrame& frame, AVPixelFormat layout) {
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(layout);
    PlaneSet<Sample> planes{{}, format.log2_chroma_w, format.log2_chroma_h};
    for (int i = 0; i < format.nb_components; ++i) {
        const AVComponentDescriptor& place = format.comp[i];
        planes.at[i] = {reinterpret_cast<Sample*>(frame.data[place.plane] + place.offset),
                        {AV_CEIL_RSHIFT(frame.width, i == 0 ? 0 : planes.shift_x),
                         AV_CEIL_RSHIFT(frame.height, i == 0 ? 0 : planes.shift_y)},
                        frame.linesize[place.plane],
                        place.step / static_cast<int>(sizeof(Sample))};
    }
    return planes;
}

/// The frame keeps the memory alive.
template <class Sample>
AvFrame frame_on(const NewPlanes<Sample>& planes, AVPixelFormat layout) {
    AvFrame frame = make_frame();
    frame->format = layout;
    frame->width = planes.at[0].size.width;
    frame->height = planes.at[0].size.height;
    for (int i = 0; i < planes.count(); ++i) {
        const int place = av_pix_fmt_desc_get(layout)->comp[i].plane;
        frame->data[place] = reinterpret_cast<uint8_t*>(planes.at[i].data);
        frame->linesize[place] = static_cast<int>(planes.at[i].pitch);
    }
    const auto release = [](void* owner, uint8_t* /*data*/) { delete static_cast<Buffer*>(owner); };
    frame->buf[0] = allocated(av_buffer_create(planes.block.data(), planes.block.size(), release,
                                               new Buffer(planes.block.owner), 0));
    return frame;
}

/// BT.2408 puts the white of graphics at these shares of the signal.
double graphics_white(Transfer transfer) {
    return transfer == Transfer::pq ? 0.58 : transfer == Transfer::hlg ? 0.75 : 1;
}

Size even(Size size) {
    return {round_up(size.width, 2), round_up(size.height, 2)};
}

/// It is several times as quick as libswscale's way from RGB.
AvFrame in_full_range(AvFrame frame) {
    const PlaneSet set = planes_of<uint8_t>(*frame, AV_PIX_FMT_YUV420P);
    const std::span planes(set.at);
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
    if (format == AV_PIX_FMT_YUVJ420P) {
        VideoPicture jpeg = VideoPicture::usual(size);
        jpeg.format.coding.weights = bt601;
        return in_full_range(render_planes<uint8_t>(frame, jpeg, even(size), AV_PIX_FMT_YUV420P));
    }
    return from_rgba(drawn(frame, size), format);
}

AvFrame FrameExporter::from_rgba(const Picture& rgba, AVPixelFormat format) {
    const Size size = rgba.size;
    const AvFrame rgb = download(rgba);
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

AvFrame FrameExporter::render_for(const AVCodecContext& encoder, Frame& frame, const VideoPicture& video) {
    const AVPixelFormat layout = layout_for(encoder);
    const bool is_deep = video.format.coding.depth > 8;
    const Size size{encoder.width, encoder.height};
    AvFrame out;
    if (encoder.hw_frames_ctx != nullptr) {
        out = make_frame();
        check(av_hwframe_get_buffer(encoder.hw_frames_ctx, out.get(), 0),
              "cannot allocate a frame on the GPU");
        if (is_deep)
            write(frame, video, planes_of<uint16_t>(*out, layout),
                  av_pix_fmt_desc_get(layout)->comp[0].shift);
        else
            write(frame, video, planes_of<uint8_t>(*out, layout));
        backend_.finish();  // The caller may now drop the frame, whose memory is another backend's.
    } else if (video.format.coding == ColorCoding{}) {
        const StoredPicture samples = samples_for(frame, video);
        out = from_rgba(
            samples.has_planes() ? drawn(frame, size) : to_rgba(backend_, std::get<Picture>(samples.pixels)),
            layout);
    } else {
        out = is_deep ? render_planes<uint16_t>(frame, video, size, layout)
                      : render_planes<uint8_t>(frame, video, size, layout);
    }
    out->sample_aspect_ratio = encoder.sample_aspect_ratio;
    out->color_primaries = encoder.color_primaries;
    out->color_trc = encoder.color_trc;
    out->colorspace = encoder.colorspace;
    out->color_range = encoder.color_range;
    set_field_order(*out, video.field_order);
    return out;
}

bool FrameExporter::has_drawing(const Frame& frame) const {
    return overlay_ && draws_on(frame) && frame.mapping() &&
           (!frame.detections.empty() || !frame.outlines.empty());
}

Picture FrameExporter::drawn(Frame& frame, Size size) {
    Picture rgba = to_rgba(backend_, resized(backend_, frame.picture(backend_), size));
    if (!has_drawing(frame)) return rgba;
    // Other outputs, and the viewer, may have the frame's own picture.
    if (rgba.data == frame.picture(backend_).data) rgba = copied(backend_, rgba);
    overlay_->draw(frame, frame.mapping()->showing(box_of(frame.size()), size), rgba.as<Rgba>());
    return rgba;
}

/// They have the video's size, and what is drawn.
StoredPicture FrameExporter::samples_for(Frame& frame, const VideoPicture& video) {
    const PictureFormat& own = frame.stored().format;
    const bool has_its_colors =
        own.transfer == video.format.transfer && own.primaries == video.format.primaries;
    if (!video.keeps_samples || !has_its_colors) return StoredPicture::of(drawn(frame, video.size));

    StoredPicture picture = frame.upright_with_decoded_samples(backend_);
    picture = picture.with(resized(backend_, picture, video.size));
    if (!has_drawing(frame)) return picture;
    const Mapping mapping = frame.mapping()->showing(box_of(frame.size()), video.size);
    if (!picture.has_planes()) {
        const Picture canvas = copied(backend_, to_rgba(backend_, std::get<Picture>(picture.pixels)));
        overlay_->draw(frame, mapping, canvas.as<Rgba>());
        return picture.with({canvas});
    }
    const Picture layer = backend_.image(video.size, 4);
    backend_.for_each_pixel(layer.size, Fill<Rgba>{layer.as<Rgba>(), {}});
    overlay_->draw(frame, mapping, layer.as<Rgba>());
    const int depth = working_depth(picture.coding());
    const auto white = static_cast<int>(graphics_white(own.transfer) * ((1 << depth) - 1));
    return picture.with(
        recolored(backend_, picture, picture.coding(), depth, ByLayer{layer.as<Rgba>(), white}));
}

template <class Sample>
void FrameExporter::write(Frame& frame, const VideoPicture& video, const PlaneSet<Sample>& planes,
                          int unused_bits) {
    const ColorCoding& coding = video.format.coding;
    if constexpr (sizeof(Sample) == 1) {
        const bool is_usual = coding.model == ColorModel::yuv && !coding.is_full_range &&
                              planes.shift_x == 1 && planes.shift_y == 1 &&
                              planes.at[0].size == even(video.size);
        if (is_usual && !video.keeps_samples) {
            const StoredPicture& stored = frame.stored();
            if (stored.coding() == coding && stored.tone_curves.empty() && !has_drawing(frame) &&
                video.size == even(video.size))
                return convert(backend_, resized(backend_, frame.upright(backend_), video.size), planes,
                               {coding, coding});
            const Picture rgba = drawn(frame, video.size);
            return frame.convert_to_yuv420(
                backend_,
                {rgba.as<Rgba>(), planes.at[0], planes.at[1], planes.at[2], RgbMatrix::make(coding.weights)},
                YuvMatrix::make(coding));
        }
    }
    const StoredPicture picture = samples_for(frame, video);
    convert(backend_, picture, planes,
            {picture.coding(), coding, unused_bits, picture.field_order != FieldOrder::progressive});
}

template <class Sample>
AvFrame FrameExporter::render_planes(Frame& frame, const VideoPicture& video, Size size,
                                     AVPixelFormat layout) {
    const auto planes_in = [&, format = av_pix_fmt_desc_get(layout)](Memory memory) {
        return NewPlanes<Sample>(backend_, size, format->nb_components, format->log2_chroma_w,
                                 format->log2_chroma_h, memory);
    };
    NewPlanes<Sample> planes = planes_in(Memory::device);
    write<Sample>(frame, video, planes);
    if (backend_.cuda_handles()) {
        const NewPlanes<Sample> on_device = std::exchange(planes, planes_in(Memory::host));
        backend_.copy(on_device.block.data(), planes.block.data(), planes.block.size());
    }
    backend_.finish();
    return frame_on(planes, layout);
}

AvFrame FrameExporter::download(const Picture& picture) {
    AvFrame out = make_video_frame(picture.channels == 1 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_RGB0,
                                   picture.size.width, picture.size.height);
    backend_.copy(picture, plane_of(*out, 0, picture.size, picture.channels));
    backend_.finish();
    return out;
}

}  // namespace framelane
