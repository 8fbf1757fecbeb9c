#include "pipeline/run/playback/hog_layers.hpp"

#include <array>
#include <numbers>

#include "kernels/detect/hog_descriptor.hpp"

namespace framelane {
namespace {

constexpr int glyph_side = 15, most_glyphs = 16384;

Rgba heat_color(float above_threshold) {
    constexpr std::array<std::array<float, 3>, 5> stops{
        {{0, 0, 16}, {64, 16, 112}, {200, 48, 72}, {250, 150, 24}, {255, 250, 170}}};
    const float place = std::clamp(above_threshold + 2, 0.0F, 3.999F);
    const auto stop = static_cast<size_t>(place);
    const auto channel = [&](size_t c) {
        return static_cast<uint8_t>(
            std::lerp(stops[stop][c], stops[stop + 1][c], place - static_cast<float>(stop)));
    };
    return {channel(0), channel(1), channel(2), 255};
}

/// For each of `count` places along an axis, the window of a level whose object is centred nearest, or -1.
std::vector<int> nearest_windows(int count, int level_length, double first_centre, int windows) {
    std::vector<int> nearest(count);
    for (int i = 0; i < count; ++i) {
        const auto window =
            static_cast<int>(std::lround(((i + 0.5) * level_length / count - first_centre) / hog::cell_size));
        nearest[i] = window >= 0 && window < windows ? window : -1;
    }
    return nearest;
}

void draw_glyph(Pixels cell, std::span<const float> strengths) {
    constexpr int radius = glyph_side / 2;
    for (int bin = 0; bin < hog::bins; ++bin) {
        const double gradient = (bin + 0.5) * std::numbers::pi / hog::bins;
        const double dx = -std::sin(gradient), dy = std::cos(gradient);
        const uint8_t level = saturate(static_cast<int>(strengths[bin] * strengths[bin] * 2400));
        for (int along = 1 - radius; along < radius; ++along) {
            uint8_t& pixel = cell(radius + static_cast<int>(std::lround(along * dx)),
                                  radius + static_cast<int>(std::lround(along * dy)));
            pixel = std::max(pixel, level);
        }
    }
}

}  // namespace

Layer heat_map(Backend& backend, const HogDetails& hog) {
    const HogPyramid& pyramid = *hog.pyramid;
    const Array<float> scores = backend.download(hog.scores);
    backend.finish();
    const Size size{ceil_div(pyramid.levels[0].size.width, hog::cell_size),
                    ceil_div(pyramid.levels[0].size.height, hog::cell_size)};
    std::vector<float> best(size.area(), -1e30F);
    for (const HogLevel& level : pyramid.levels) {
        const Point centre = hog.object.centre();
        const auto columns =
            nearest_windows(size.width, level.size.width, centre.x - pyramid.padding, level.windows.width);
        const auto rows =
            nearest_windows(size.height, level.size.height, centre.y - pyramid.padding, level.windows.height);
        for (int y = 0; y < size.height; ++y)
            for (int x = 0; x < size.width && rows[y] >= 0; ++x)
                if (float& score = best[y * size.width + x]; columns[x] >= 0)
                    score = std::max(score,
                                     scores[level.first_window + rows[y] * level.windows.width + columns[x]]);
    }
    const Picture colors = backend.image(size, 4, Memory::host);
    for (int y = 0; y < size.height; ++y)
        for (int x = 0; x < size.width; ++x)
            colors.as<Rgba>()(x, y) = heat_color(best[y * size.width + x] - hog.threshold);
    return {colors, hog.mapping.showing(box_of(pyramid.picture), size)};
}

const HogLevel& glyph_level(const HogDetails& hog, double fraction) {
    const std::vector<HogLevel>& all = hog.pyramid->levels;
    const auto finest = std::find_if(
        all.begin(), all.end() - 1, [](const HogLevel& level) { return level.blocks.area() <= most_glyphs; });
    return finest[std::lround(fraction * static_cast<double>(all.end() - 1 - finest))];
}

Layer glyphs(Backend& backend, const HogDetails& hog, double fraction) {
    const Size level = glyph_level(hog, fraction).size;
    const Size cells{std::max(level.width / hog::cell_size, 2), std::max(level.height / hog::cell_size, 2)};
    const Size sampled{cells.width * hog::cell_size + 2, cells.height * hog::cell_size + 2};
    const Picture gray = copied(backend, resized(backend, hog.luma, sampled), Memory::host);
    const Picture strokes =
        backend.image({cells.width * glyph_side, cells.height * glyph_side}, 1, Memory::host);
    fill(backend, strokes, 0);
    backend.finish();

    const std::vector<float> blocks = hog::describe(gray);
    for (int y = 0; y < cells.height; ++y)
        for (int x = 0; x < cells.width; ++x) {
            const int column = std::min(x, cells.width - 2), row = std::min(y, cells.height - 2);
            const int cell = (column * (cells.height - 1) + row) * 4 + (x - column) * 2 + y - row;
            draw_glyph(strokes.crop({x * glyph_side, y * glyph_side, glyph_side, glyph_side}),
                       std::span(blocks).subspan(size_t{hog::bins} * cell, hog::bins));
        }
    const Mapping of_sampled = hog.mapping.showing(box_of(hog.luma.size), sampled);
    return {to_rgba(backend, strokes),
            of_sampled.showing({1, 1, sampled.width - 2.0, sampled.height - 2.0}, strokes.size)};
}

}  // namespace framelane
