#include "pipeline/libav/tiled_picture.hpp"

#include <span>

namespace framelane {

#if LIBAVFORMAT_VERSION_MAJOR >= 61

std::optional<TiledPicture> tiled_main_picture(const AVFormatContext& format) {
    for (const AVStreamGroup* group : std::span(format.stream_groups, format.nb_stream_groups)) {
        if (group->type != AV_STREAM_GROUP_PARAMS_TILE_GRID ||
            (group->disposition & AV_DISPOSITION_DEFAULT) == 0)
            continue;
        const AVStreamGroupTileGrid& stated = *group->params.tile_grid;
        TiledPicture grid{{stated.width, stated.height}};
        // Such a group may also be pictures that overlap, so each tile must begin where the last one ended.
        int64_t x = 0, y = 0;
        for (const auto& place : std::span(stated.offsets, stated.nb_tiles)) {
            if (place.idx >= group->nb_streams || place.horizontal != x || place.vertical != y)
                return std::nullopt;
            const AVCodecParameters& tile = *group->streams[place.idx]->codecpar;
            if (tile.height != group->streams[0]->codecpar->height) return std::nullopt;
            grid.tiles.push_back({group->streams[place.idx], place.horizontal, place.vertical});
            x += tile.width;
            if (x < stated.coded_width) continue;
            x = 0;
            y += tile.height;
        }
        if (grid.size.area() > 0 && stated.coded_width >= stated.width && y >= stated.height) return grid;
    }
    return std::nullopt;
}

#else

std::optional<TiledPicture> tiled_main_picture(const AVFormatContext& /*format*/) {
    return std::nullopt;
}

#endif

}  // namespace framelane
