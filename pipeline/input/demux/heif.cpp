#include "pipeline/input/demux/heif.hpp"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "kernels/error.hpp"
#include "pipeline/frame/source_frame.hpp"
#include "pipeline/input/demux/photos.hpp"
#include "pipeline/input/demux/picture_bytes.hpp"
#include "pipeline/libav/tiled_picture.hpp"

namespace framelane {
namespace {

constexpr std::string_view tile_failure = "this photo cannot be decoded";

/// The description of a photo comes before its pixels, and is much shorter than this.
std::string head_of(AVIOContext& file) {
    constexpr int most_bytes = 1 << 20;
    const int64_t position = avio_tell(&file);
    std::string head(most_bytes, '\0');
    if (avio_seek(&file, 0, SEEK_SET) < 0) return "";
    head.resize(std::max(avio_read(&file, reinterpret_cast<uint8_t*>(head.data()), most_bytes), 0));
    avio_seek(&file, position, SEEK_SET);
    return head;
}

AvFrame decode_tile(const AVStream& stream, const AVPacket& packet) {
    check_picture_size({stream.codecpar->width, stream.codecpar->height});
    const AvCodec decoder = open_decoder(*stream.codecpar, stream.time_base);
    AvFrame tile = make_frame();
    check(avcodec_send_packet(decoder.get(), &packet), tile_failure);
    check(avcodec_send_packet(decoder.get(), nullptr), tile_failure);
    check(avcodec_receive_frame(decoder.get(), tile.get()), tile_failure);
    return tile;
}

/// Copies as much of the tile as lies within the picture.
void paste(const AVFrame& tile, int x, int y, AVFrame& picture) {
    const auto layout = static_cast<AVPixelFormat>(picture.format);
    const Size size{std::min(tile.width, picture.width - x), std::min(tile.height, picture.height - y)};
    if (size.width <= 0 || size.height <= 0) return;
    const int chroma_shift = av_pix_fmt_desc_get(layout)->log2_chroma_h;
    for (int plane = 0; plane < av_pix_fmt_count_planes(layout); ++plane) {
        const int shift = plane == 1 || plane == 2 ? chroma_shift : 0;
        const int left = x == 0 ? 0 : av_image_get_linesize(layout, x, plane);
        const int top = AV_CEIL_RSHIFT(y, shift);
        av_image_copy_plane(picture.data[plane] + ptrdiff_t{top} * picture.linesize[plane] + left,
                            picture.linesize[plane], tile.data[plane], tile.linesize[plane],
                            av_image_get_linesize(layout, x + size.width, plane) - left,
                            AV_CEIL_RSHIFT(y + size.height, shift) - top);
    }
}

AvFrame join_tiles(AVFormatContext& format, const TiledPicture& grid) {
    check_picture_size(grid.size);
    std::map<int, AvPacket> packets;
    for (AvPacket packet = make_packet(); av_read_frame(&format, packet.get()) >= 0; packet = make_packet())
        packets[packet->stream_index] = copy_of(*packet);

    AvFrame picture;
    for (const TiledPicture::Tile& place : grid.tiles) {
        const auto packet = packets.find(place.stream->index);
        if (packet == packets.end() || (packet->second->flags & AV_PKT_FLAG_CORRUPT) != 0)
            throw Error("a part of this photo is missing; the file is cut off");
        AvFrame tile = decode_tile(*place.stream, *packet->second);
        if (grid.size.area() <= 0) return tile;  // Before version 7, libavformat does not tell the size.
        if (!picture) {
            picture =
                make_video_frame(static_cast<AVPixelFormat>(tile->format), grid.size.width, grid.size.height);
            check(av_frame_copy_props(picture.get(), tile.get()), tile_failure);
        }
        // A smaller one would leave a hole with whatever the memory held.
        const AVCodecParameters& stated = *place.stream->codecpar;
        if (tile->format != picture->format || tile->width < stated.width || tile->height < stated.height)
            throw Error("the tiles of this photo do not fit together");
        paste(*tile, place.x, place.y, *picture);
    }
    return picture;
}

void crop_to(const HeifView::Crop& crop, AVFrame& picture) {
    const auto margins = [](double length, double offset, int whole) {
        const double kept = std::clamp<double>(std::round(length), 1, whole);
        const double before = std::clamp(std::floor((whole - kept) / 2 + offset), 0.0, whole - kept);
        return std::pair(static_cast<size_t>(before), static_cast<size_t>(whole - kept - before));
    };
    std::tie(picture.crop_left, picture.crop_right) = margins(crop.width, crop.x, picture.width);
    std::tie(picture.crop_top, picture.crop_bottom) = margins(crop.height, crop.y, picture.height);
    check(av_frame_apply_cropping(&picture, AV_FRAME_CROP_UNALIGNED), tile_failure);
}

TiledPicture main_picture(const AVFormatContext& format) {
    if (std::optional<TiledPicture> grid = tiled_main_picture(format)) return std::move(*grid);
    // Before version 7, libavformat gives only the main picture, and does not mark it.
    for (AVStream* stream : std::span(format.streams, format.nb_streams))
        if ((stream->disposition & AV_DISPOSITION_DEFAULT) != 0 || !lists_all_heif_pictures)
            return {{stream->codecpar->width, stream->codecpar->height}, {{stream, 0, 0}}};
    throw Error("this kind of HEIC or AVIF picture is not supported; save it as JPEG or PNG");
}

/// Makes `stream` one of raw video, and returns its only packet.
AvPacket as_raw_video(const AVFrame& picture, AVStream& stream) {
    const auto layout = static_cast<AVPixelFormat>(picture.format);
    const AvParameters raw(allocated(avcodec_parameters_alloc()));
    raw->codec_type = AVMEDIA_TYPE_VIDEO;
    raw->codec_id = AV_CODEC_ID_RAWVIDEO;
    raw->format = layout;
    raw->width = picture.width;
    raw->height = picture.height;
    raw->color_range = picture.color_range;
    raw->color_primaries = picture.color_primaries;
    raw->color_trc = picture.color_trc;
    // An untagged photo is BT.601 at any size, unlike a video.
    raw->color_space = picture.colorspace == AVCOL_SPC_UNSPECIFIED ? AVCOL_SPC_SMPTE170M : picture.colorspace;
    check(avcodec_parameters_copy(stream.codecpar, raw.get()), tile_failure);

    AvPacket packet = make_packet();
    const int size = check(av_image_get_buffer_size(layout, picture.width, picture.height, 1), tile_failure);
    check(av_new_packet(packet.get(), size), tile_failure);
    av_image_copy_to_buffer(packet->data, size, picture.data, picture.linesize, layout, picture.width,
                            picture.height, 1);
    packet->stream_index = stream.index;
    packet->pts = packet->dts = 0;
    packet->flags = AV_PKT_FLAG_KEY;
    return packet;
}

}  // namespace

bool is_heif_photo(const AVFormatContext& format) {
    return format.pb != nullptr && !heif_photo_format(tag_of(format.metadata, "major_brand")).empty() &&
           std::ranges::all_of(std::span(format.streams, format.nb_streams),
                               [](const AVStream* stream) { return stream->nb_frames <= 1; });
}

AvPacket read_heif_photo(AVFormatContext& format) {
    const HeifView view = heif_view(head_of(*format.pb));
    if (view.has_alpha) throw Error("the transparent parts of this photo would show; save it as PNG");
    const TiledPicture grid = main_picture(format);
    const AvFrame picture = join_tiles(format, grid);
    if (view.crop) crop_to(*view.crop, *picture);

    AVStream& kept = *grid.tiles.front().stream;
    for (AVStream* stream : std::span(format.streams, format.nb_streams))
        stream->disposition = stream == &kept ? AV_DISPOSITION_DEFAULT : AV_DISPOSITION_DEPENDENT;
    AvPacket packet = as_raw_video(*picture, kept);
    attach_orientation(*packet, view.orientation);
    return packet;
}

}  // namespace framelane
