// A picture that is stored in tiles, which libavformat shows as a group of streams from version 7 on.
#pragma once

#include <optional>
#include <vector>

#include "kernels/image.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

/// Whether each picture in a HEIF file is a stream: the tiles, the thumbnail, a map of depths and so on.
constexpr bool lists_all_heif_pictures = LIBAVFORMAT_VERSION_MAJOR >= 61;

struct TiledPicture {
    struct Tile {
        AVStream* stream;
        int x, y;
    };

    Size size;
    std::vector<Tile> tiles;  ///< They cover the picture row by row, and the last ones may reach beyond it.
};

/// The file's main picture, if that is a grid of equal tiles.
std::optional<TiledPicture> tiled_main_picture(const AVFormatContext& format);

}  // namespace framelane
