#include "pipeline/output/video/video_picture.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/libav/picture_marks.hpp"

namespace framelane {
namespace {

int matrix_tag_of(LumaWeights weights) {
    return weights == bt709    ? AVCOL_SPC_BT709
           : weights == bt2020 ? AVCOL_SPC_BT2020_NCL
                               : AVCOL_SPC_SMPTE170M;
}

void make_limited(PictureFormat& format) {
    format.coding.is_full_range = false;
    format.tags.range = AVCOL_RANGE_MPEG;
}

/// Gray keeps its samples that way, and RGB gets the matrix that players expect.
void make_yuv(PictureFormat& format, Size size) {
    if (format.coding.model == ColorModel::yuv) return;
    if (format.coding.model == ColorModel::rgb) make_limited(format);
    format.coding.model = ColorModel::yuv;
    format.coding.weights = weights_of({.primaries = format.tags.primaries}, size);
    format.tags.matrix = matrix_tag_of(format.coding.weights);
    format.tags.range = format.coding.is_full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

VideoPicture as_rgb(Size size) {
    return {size, {.tags = {AVCOL_PRI_BT709, AVCOL_TRC_BT709, AVCOL_SPC_RGB, AVCOL_RANGE_JPEG}}};
}

void refuse_loss(const StoredPicture& picture, const PictureWish& wish) {
    const PictureFormat& format = picture.format;
    if (wish.may_lose_depth || picture.converted_by.empty() || (format.coding.depth <= 8 && !format.is_hdr()))
        return;
    throw Error(fmt::format(
        "{} works on 8-bit RGB, so the video would lose {} and not be lossless; leave that out, or accept "
        "the loss with --pixel-format rgb",
        picture.converted_by, format.is_hdr() ? "its HDR" : fmt::format("its {} bits", format.coding.depth)));
}

bool is_plain(AVPixelFormat layout) {
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(layout);
    constexpr auto odd =
        AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_ALPHA | AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_HWACCEL;
    if (layout == AV_PIX_FMT_BGR0 || layout == AV_PIX_FMT_P010) return true;
    return (format.flags & odd) == 0 && av_pix_fmt_count_planes(layout) == format.nb_components &&
           format.comp[0].shift == 0 && !std::string_view(format.name).starts_with("yuvj");
}

}  // namespace

VideoPicture VideoPicture::usual(Size size) {
    VideoPicture picture = as_rgb(size);
    make_yuv(picture.format, size);
    picture.format.shift_x = picture.format.shift_y = 1;
    return picture;
}

VideoPicture plan_picture(const StoredPicture& first, const PictureWish& wish, const Log& log) {
    if (wish.pixel_format == PixelFormat::yuv420p) return VideoPicture::usual(first.size);
    if (wish.pixel_format == PixelFormat::rgb) return as_rgb(first.size);
    refuse_loss(first, wish);

    const bool is_rgb8 = first.format.coding == ColorCoding{};
    VideoPicture picture{first.size_in_samples(), first.format, first.field_order, true};
    PictureFormat& format = picture.format;
    if (!first.converted_by.empty()) {
        picture = as_rgb(first.size);
        format.shift_x = wish.is_lossless ? 0 : first.format.shift_x;
        format.shift_y = wish.is_lossless ? 0 : first.format.shift_y;
        const bool loses = first.format.coding.depth > 8 || first.format.is_hdr();
        if (!is_rgb8)
            (loses ? log.warn : log.note)(fmt::format(
                "{} works on 8-bit RGB, so the video is made from that, and not from the input's {}{}",
                first.converted_by, describe(first.format), first.format.is_hdr() ? " with HDR" : ""));
    }
    if (wish.pixel_format != PixelFormat::source) {
        make_yuv(format, picture.size);
        format.coding.depth = 10;
        format.shift_x = wish.pixel_format == PixelFormat::yuv444p10 ? 0 : 1;
        format.shift_y = wish.pixel_format == PixelFormat::yuv420p10 ? 1 : 0;
    }
    if (!wish.is_lossless) {
        if (format.coding.model == ColorModel::rgb) make_yuv(format, picture.size);
        // A quarter turn makes 4:4:0 of 4:2:2, which hardly anything plays.
        if (format.shift_y > format.shift_x) std::swap(format.shift_x, format.shift_y);
    }
    if (wish.is_limited_range && format.coding.is_full_range) make_limited(format);
    if (format.coding.model == ColorModel::rgb && format.tags.matrix != ColorTags::unstated)
        format.tags.matrix = AVCOL_SPC_RGB;
    // Players guess a matrix that is not stated from the size, which may have changed.
    if (format.coding.model == ColorModel::yuv &&
        weights_of(format.tags, picture.size) != format.coding.weights)
        format.tags.matrix = matrix_tag_of(format.coding.weights);
    return picture;
}

std::vector<std::string> losses_of(const StoredPicture& picture, const VideoPicture& video,
                                   const PictureWish& wish) {
    refuse_loss(picture, wish);
    const PictureFormat &own = picture.format, &kept = video.format;
    const bool is_alike =
        picture.converted_by.empty() && own.transfer == kept.transfer && own.primaries == kept.primaries;
    if (!is_alike && !kept.has_usual_colors())
        throw Error(
            "the picture's colours have changed, and the video keeps its first ones; use --pixel-format "
            "yuv420p");
    std::vector<std::string> losses;
    if (!own.left_out.empty())
        losses.push_back(fmt::format("the video does not keep the input's {}", own.left_out));

    const bool has_finer_colors =
        own.coding.model != ColorModel::gray &&
        (kept.coding.model == ColorModel::gray || own.shift_x < kept.shift_x || own.shift_y < kept.shift_y);
    const bool has_more =
        has_finer_colors || own.coding.depth > kept.coding.depth || own.is_hdr() != kept.is_hdr();
    if (!has_more || !wish.is_lossless || wish.pixel_format != PixelFormat::source) return losses;
    const std::string loss =
        fmt::format("the picture has become {}{}, which a lossless video that began as {} cannot hold",
                    describe(own), own.is_hdr() ? " with HDR" : "", describe(kept));
    if (!wish.may_lose_depth) throw Error(loss);
    losses.push_back(loss);
    return losses;
}

std::optional<AVPixelFormat> fit_picture(VideoPicture& picture, std::span<const AVPixelFormat> layouts,
                                         bool is_lossless, bool needs_even_size) {
    PictureFormat& wanted = picture.format;
    const auto cost_of = [&](AVPixelFormat layout) {
        const PictureFormat own = format_of(layout);
        const bool is_gray = wanted.coding.model == ColorModel::gray;
        const bool is_other = own.coding.model != wanted.coding.model;
        const bool is_padded = needs_even_size && (picture.size.width % (1 << own.shift_x) != 0 ||
                                                   picture.size.height % (1 << own.shift_y) != 0);
        const bool loses_chroma = !is_gray && (own.shift_x > wanted.shift_x || own.shift_y > wanted.shift_y);
        const bool is_wrong =
            !is_plain(layout) || (is_other && (!is_gray || own.coding.model != ColorModel::yuv));
        const int depth_lost = std::max(wanted.coding.depth - own.coding.depth, 0);
        const bool is_barred =
            is_wrong ||
            (is_lossless && (depth_lost > 0 || loses_chroma || (is_padded && picture.keeps_samples)));
        return std::tuple(is_barred, depth_lost, loses_chroma, is_other, own.coding.depth,
                          -own.shift_x - own.shift_y, layout != AV_PIX_FMT_BGR0);
    };
    const auto best = std::ranges::min_element(layouts, {}, cost_of);
    if (best == layouts.end() || std::get<0>(cost_of(*best))) return std::nullopt;
    const PictureFormat own = format_of(*best);
    if (own.coding.model == ColorModel::yuv) make_yuv(wanted, picture.size);
    wanted.coding.depth = own.coding.depth;
    wanted.shift_x = own.shift_x;
    wanted.shift_y = own.shift_y;
    return *best;
}

std::string describe(const PictureFormat& format) {
    const int across = 4 >> format.shift_x;
    const std::string chroma = fmt::format("4:{}:{}", across, format.shift_y == 0 ? across : 0);
    const ColorModel model = format.coding.model;
    return fmt::format("{}-bit {}", format.coding.depth,
                       model == ColorModel::rgb    ? "RGB"
                       : model == ColorModel::gray ? "gray"
                                                   : chroma);
}

}  // namespace framelane
