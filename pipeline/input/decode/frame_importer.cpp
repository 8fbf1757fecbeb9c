// NVDEC's planes are copied on the GPU, which frees its scarce surfaces at once. Software frames go up as
// YUV through pinned memory, and the CPU backend reads them in place.
#include "pipeline/input/decode/frame_importer.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "kernels/error.hpp"
#include "kernels/trace.hpp"
#include "pipeline/input/decode/transparency.hpp"
#include "pipeline/libav/picture_marks.hpp"

namespace framelane {
namespace {

bool on_gpu(const AVFrame& frame) {
    return frame.format == AV_PIX_FMT_CUDA;
}

AVPixelFormat layout_of(const AVFrame& frame) {
    if (on_gpu(frame))
        return reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format;
    return static_cast<AVPixelFormat>(frame.format);
}

const AVPixFmtDescriptor& describe(const AVFrame& frame) {
    return *av_pix_fmt_desc_get(layout_of(frame));
}

bool is_rgb(const AVPixFmtDescriptor& format) {
    return model_of(format) == ColorModel::rgb;
}
bool is_gray(const AVPixFmtDescriptor& format) {
    return model_of(format) == ColorModel::gray;
}

bool is_deep_rgb(const AVPixFmtDescriptor& format) {
    return is_rgb(format) && format.comp[0].depth > 8;
}

/// Whether the kernels read it as it is: luma, or each of deep colours, in a plane of its own, in whole
/// native bytes or words.
bool has_plain_planes(const AVPixFmtDescriptor& format) {
    const AVComponentDescriptor& luma = format.comp[0];
    const auto odd = AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT;
    return (!is_rgb(format) || is_deep_rgb(format)) && (format.flags & odd) == 0 && luma.depth >= 8 &&
           luma.step == (luma.depth > 8 ? 2 : 1) && (is_gray(format) || format.comp[1].plane != luma.plane);
}

/// The nearest format that the kernels read. YUV stays YUV, so that the matrix is ours to apply.
AVPixelFormat readable_format(const AVPixFmtDescriptor& format) {
    const int depth = format.comp[0].depth;
    const auto by_depth = [&](AVPixelFormat eight, AVPixelFormat ten, AVPixelFormat sixteen) {
        return depth <= 8 ? eight : depth <= 10 ? ten : sixteen;
    };
    if (is_rgb(format) || std::string_view(format.name).starts_with("xyz"))
        return by_depth(AV_PIX_FMT_RGBA, AV_PIX_FMT_GBRP10LE, AV_PIX_FMT_GBRP16LE);
    if (is_gray(format)) return by_depth(AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY10LE, AV_PIX_FMT_GRAY16LE);
    if (format.log2_chroma_w == 1)
        return by_depth(AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P10LE, AV_PIX_FMT_YUV422P16LE);
    return by_depth(AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10LE, AV_PIX_FMT_YUV444P16LE);
}

bool is_full_range(const AVFrame& frame) {
    const AVPixFmtDescriptor& format = describe(frame);
    if (is_rgb(format)) return true;
    if (is_gray(format)) return frame.color_range != AVCOL_RANGE_MPEG;
    return frame.color_range == AVCOL_RANGE_JPEG || std::string_view(format.name).starts_with("yuvj");
}

Transfer transfer_of(const AVFrame& frame) {
    if (frame.color_trc == AVCOL_TRC_SMPTE2084) return Transfer::pq;
    if (frame.color_trc == AVCOL_TRC_ARIB_STD_B67) return Transfer::hlg;
    return Transfer::sdr;
}

Primaries primaries_of(const AVFrame& frame) {
    switch (frame.color_primaries) {
        case AVCOL_PRI_BT2020: return Primaries::wide;
        case AVCOL_PRI_SMPTE431:  // A cinema's white looks as white as a screen's.
        case AVCOL_PRI_SMPTE432: return Primaries::p3;
        case AVCOL_PRI_BT709: return Primaries::usual;
        default: return transfer_of(frame) == Transfer::sdr ? Primaries::usual : Primaries::wide;
    }
}

template <class T>
const T* side_data(const AVFrame& frame, AVFrameSideDataType type) {
    const AVFrameSideData* found = av_frame_get_side_data(&frame, type);
    return found == nullptr ? nullptr : reinterpret_cast<const T*>(found->data);
}

/// The matrix takes (x, y) to (m[0] x + m[3] y, m[1] x + m[4] y). Other angles go to the nearest quarter
/// turn.
Orientation orientation_by(const int32_t* m) {
    if (m == nullptr) return {};
    if (std::abs(int64_t{m[1]}) > std::abs(int64_t{m[0]})) return {true, m[3] < 0, m[1] < 0};
    return {false, m[0] < 0, m[4] < 0};
}

struct Planes {
    std::array<ConstPixels, 3> bytes;
    Buffer owner;
};

/// The CPU reads the decoder's planes in place. For a GPU they are copied, as one block; that also frees
/// NVDEC's surface at once, of which it has few.
Planes bring_to(Backend& backend, AvFrame frame) {
    const AVPixFmtDescriptor& format = describe(*frame);
    const int count = is_gray(format)
                          ? 1
                          : std::max({format.comp[0].plane, format.comp[1].plane, format.comp[2].plane}) + 1;
    Planes planes;
    std::array<size_t, 4> offsets{};
    for (int i = 0; i < count; ++i) {
        const Size size{av_image_get_linesize(layout_of(*frame), frame->width, i),
                        AV_CEIL_RSHIFT(frame->height, i == 0 ? 0 : format.log2_chroma_h)};
        planes.bytes[i] = {frame->data[i], size, frame->linesize[i]};
        offsets[i + 1] = offsets[i] + round_up<size_t>(round_up<size_t>(size.width, 64) * size.height, 512);
    }
    const bool needs_alignment = frame->format == AV_PIX_FMT_RGBA && !planes.bytes[0].aligned_to(4);
    if (!backend.cuda_handles() && !needs_alignment) {
        planes.owner = std::shared_ptr<AVFrame>(std::move(frame));
        return planes;
    }

    const auto block = backend.array<uint8_t>(offsets[count]);
    const auto staging = on_gpu(*frame) ? block : backend.array<uint8_t>(block.size(), Memory::host);
    for (int i = 0; i < count; ++i) {
        ConstPixels& plane = planes.bytes[i];
        const Pixels target{&staging[offsets[i]], plane.size, round_up(plane.size.width, 64)};
        if (on_gpu(*frame))
            backend.copy(plane, target);
        else
            for (int y = 0; y < plane.size.height; ++y)
                std::memcpy(target.row(y), plane.row(y), plane.size.width);
        plane = {&block[offsets[i]], target.size, target.pitch};
    }
    if (!on_gpu(*frame)) backend.copy(staging.data(), block.data(), block.size());
    backend.finish();
    planes.owner = block.owner;
    return planes;
}

template <class Sample>
YuvPlanes<Sample> as_yuv(const Planes& planes, const AVPixFmtDescriptor& format, YuvMatrix matrix) {
    const auto component = [&](int index) -> ImageView<const Sample> {
        const AVComponentDescriptor& place = format.comp[index];
        const ConstPixels& plane = planes.bytes.at(place.plane);
        return {reinterpret_cast<const Sample*>(plane.data + place.offset),
                {plane.size.width / place.step, plane.size.height},
                plane.pitch,
                place.step / static_cast<int>(sizeof(Sample))};
    };
    if (is_gray(format)) return {.y = component(0), .matrix = matrix};
    return {component(0), component(1), component(2), format.log2_chroma_w, format.log2_chroma_h, matrix};
}

}  // namespace

Presentation Presentation::of(const AVStream& stream) {
    Presentation stated{stream.sample_aspect_ratio};
    if (const uint8_t* matrix = side_data_of(stream, AV_PKT_DATA_DISPLAYMATRIX); matrix != nullptr)
        std::copy_n(reinterpret_cast<const int32_t*>(matrix), 9, stated.display_matrix.emplace().begin());
    // A PNG or GIF that is interlaced merely stores its rows in another order.
    const AVCodecID codec = stream.codecpar->codec_id;
    stated.can_have_fields =
        codec != AV_CODEC_ID_PNG && codec != AV_CODEC_ID_APNG && codec != AV_CODEC_ID_GIF;
    stated.may_leave_alpha_unset = framelane::may_leave_alpha_unset(codec);
    constexpr std::array marks_each_frame{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO,
                                          AV_CODEC_ID_VC1};
    if (std::ranges::count(marks_each_frame, codec) == 0)
        stated.field_order = framelane::field_order_of(stream.codecpar->field_order);
    stated.hdr_metadata = hdr_metadata_of(stream);
    stated.has_dolby_vision = side_data_of(stream, AV_PKT_DATA_DOVI_CONF) != nullptr;
    return stated;
}

FieldOrder Presentation::field_order_of(const AVFrame& frame) const {
    if (!can_have_fields) return FieldOrder::progressive;
    return is_interlaced(frame) ? framelane::field_order_of(frame) : field_order;
}

PixelShape Presentation::pixel_shape_of(const AVFrame& frame) const {
    for (const AVRational stated : {pixel_aspect, frame.sample_aspect_ratio})
        if (stated.num > 0 && stated.den > 0) return {stated.num, stated.den};
    return {};
}

Orientation Presentation::orientation_of(const AVFrame& frame) const {
    const auto* matrix = side_data<int32_t>(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    return orientation_by(matrix == nullptr && display_matrix ? display_matrix->data() : matrix);
}

Size Presentation::size_of(const AVFrame& frame) const {
    const PixelShape shape = pixel_shape_of(frame);
    const double aspect = 1.0 * shape.width / shape.height;
    const auto width = static_cast<int>(std::lround(std::clamp(frame.width * aspect, 1.0, 1e9)));
    return orientation_of(frame).turn({width, frame.height});
}

SourceFrame FrameImporter::import(AvFrame frame, const Presentation& presentation) {
    const TraceRange range("import");
    check_picture_size({frame->width, frame->height});
    SourceFrame source;
    source.orientation = presentation.orientation_of(*frame);
    source.decoded_on_gpu = on_gpu(*frame);
    source.field_order = presentation.field_order_of(*frame);
    source.repeats_field = frame->repeat_pict > 0;
    source.format.pixel_shape = presentation.pixel_shape_of(*frame);

    source.size = presentation.size_of(*frame);
    if (const Size stored = source.orientation.turn({frame->width, frame->height}); stored != source.size)
        source.stored_size = stored;
    check_picture_size(source.size);
    import_pixels(std::move(frame), presentation, source);
    return source;
}

AvFrame FrameImporter::flattened(AvFrame frame, const Presentation& presentation, PictureFormat& own) {
    const bool full_range = is_full_range(*frame);
    const AVPixFmtDescriptor& format = describe(*frame);
    if (frame->format != AV_PIX_FMT_RGBA && !has_plain_planes(format)) {
        const AVPixelFormat yuva = format.comp[0].depth > 8 ? AV_PIX_FMT_YUVA444P16LE : AV_PIX_FMT_YUVA444P;
        const AVPixelFormat gray = format.comp[0].depth > 8 ? AV_PIX_FMT_YA16LE : AV_PIX_FMT_YA8;
        const AVPixelFormat rgba = is_deep_rgb(format) ? AV_PIX_FMT_GBRAP16LE : AV_PIX_FMT_RGBA;
        const AVPixelFormat plain = is_rgb(format) ? rgba : is_gray(format) ? gray : yuva;
        if (frame->format != plain) frame = convert(*frame, plain);
    }
    if (flatten(*frame, full_range, presentation.may_leave_alpha_unset)) own.left_out = "transparency";
    return frame;
}

void FrameImporter::import_pixels(AvFrame frame, const Presentation& presentation, SourceFrame& source) {
    PictureFormat& own = source.format;
    read_colors(*frame, presentation, own);
    const Size size{frame->width, frame->height};
    if (!on_gpu(*frame) && has_alpha(layout_of(*frame)))
        frame = flattened(std::move(frame), presentation, own);
    if (!has_plain_planes(describe(*frame)) && frame->format != AV_PIX_FMT_RGBA)
        frame = convert(*frame, readable_format(describe(*frame)));

    const AVPixFmtDescriptor& format = describe(*frame);
    const PictureFormat stored = format_of(layout_of(*frame));
    own.shift_x = stored.shift_x;
    own.shift_y = stored.shift_y;
    own.coding = {stored.coding.model, stored.coding.depth, own.coding.is_full_range, own.coding.weights};
    if (own.coding.model == ColorModel::rgb) own.coding = stored.coding;
    const Planes planes = bring_to(backend_, std::move(frame));
    if (own.coding == ColorCoding{}) {
        // The pixels are only ever read.
        source.pixels = Picture{{const_cast<uint8_t*>(planes.bytes[0].data), size, planes.bytes[0].pitch, 4},
                                planes.owner};
        return;
    }
    if (!own.has_usual_colors()) source.tone_curves = tone_curves(own);
    const YuvMatrix yuv = YuvMatrix::make(own.coding);
    source.planes_owner = planes.owner;
    if (own.coding.depth == 8) {
        source.pixels = as_yuv<uint8_t>(planes, format, yuv);
        return;
    }
    source.pixels = as_yuv<uint16_t>(planes, format, yuv);
    if (format.comp[0].shift == 0) return;
    // NVDEC keeps samples in their highest bits, and filters must not depend on the decoder.
    static_cast<Samples&>(source) = unpacked(backend_, source, format.comp[0].shift);
    backend_.finish();
}

void FrameImporter::read_colors(const AVFrame& frame, const Presentation& presentation,
                                PictureFormat& format) {
    format.tags = {frame.color_primaries, frame.color_trc, frame.colorspace, frame.color_range,
                   frame.chroma_location};
    format.coding.weights = weights_of(format.tags, {frame.width, frame.height});
    format.coding.is_full_range = is_full_range(frame);
    if (std::string_view(describe(frame).name).starts_with("yuvj")) format.tags.range = AVCOL_RANGE_JPEG;
    format.transfer = transfer_of(frame);
    format.primaries = is_gray(describe(frame)) ? Primaries::usual : primaries_of(frame);
    if (av_frame_get_side_data(&frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS) != nullptr)
        format.left_out = "HDR10+ metadata";
    if (presentation.has_dolby_vision) format.left_out = "Dolby Vision metadata";
    if (!format.is_hdr()) return;
    // Only key frames may carry it, so the last that was seen holds.
    HdrMetadata metadata = hdr_metadata_ ? *hdr_metadata_ : presentation.hdr_metadata;
    take_hdr_metadata(frame, metadata);
    if (!hdr_metadata_ || metadata != *hdr_metadata_)
        hdr_metadata_ = std::make_shared<const HdrMetadata>(metadata);
    format.hdr_metadata = hdr_metadata_;
}

AvFrame FrameImporter::convert(const AVFrame& frame, AVPixelFormat format) {
    converter_.reset(sws_getCachedContext(
        converter_.release(), frame.width, frame.height, layout_of(frame), frame.width, frame.height, format,
        SWS_POINT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr));
    if (!converter_ || on_gpu(frame))
        throw Error(std::string("pixels of the format ") + describe(frame).name + " are not supported");
    AvFrame converted = make_video_frame(format, frame.width, frame.height);
    sws_scale(converter_.get(), frame.data, frame.linesize, 0, frame.height, converted->data,
              converted->linesize);
    return converted;
}

const Array<ToneCurves>& FrameImporter::tone_curves(const PictureFormat& format) {
    const double stated = format.transfer == Transfer::pq ? peak_of(*format.hdr_metadata) : 0;
    const double peak = stated > 0 ? std::clamp(stated, 203.0, 10000.0) : 1000;
    if (const std::tuple wanted{format.transfer, format.primaries, peak}; wanted != curves_made_for_) {
        curves_ =
            backend_.upload<ToneCurves>({ToneCurves::make(format.transfer, format.primaries, peak).get(), 1});
        curves_made_for_ = wanted;
    }
    return curves_;
}

}  // namespace framelane
