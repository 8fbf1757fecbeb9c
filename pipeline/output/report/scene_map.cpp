#include "pipeline/output/report/scene_map.hpp"

extern "C" {
#include <libavutil/base64.h>
}

#include <array>

#include "pipeline/output/report/markup.hpp"

namespace framelane::report {
namespace {

/// Every scene is drawn this wide, so that one style suits all.
constexpr double map_width = 1000;

std::string picture_svg(const Backdrop& backdrop, const Mapping& to_map, size_t number) {
    const AvPacket jpeg = backdrop.jpeg();
    if (!jpeg) return "";
    std::string digits(AV_BASE64_SIZE(jpeg->size), '\0');
    av_base64_encode(digits.data(), static_cast<int>(digits.size()), jpeg->data, jpeg->size);
    const Box box = to_map.to_picture(backdrop.region());
    return fmt::format(
        R"(<image id="scene{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" preserveAspectRatio="none" href="data:image/jpeg;base64,{}"/>)",
        number, box.x, box.y, box.width, box.height, digits.c_str());
}

/// Each cell with its neighbours, since feet wander over a few.
std::vector<double> spread(const std::vector<double>& heat) {
    constexpr Size grid = Traces::grid;
    std::vector<double> sums(heat.size());
    for (int cell = 0; cell < std::ssize(heat); ++cell)
        for (int near = 0; near < 9; ++near) {
            const int x = cell % grid.width + near % 3 - 1;
            const int y = cell / grid.width + near / 3 - 1;
            if (x >= 0 && y >= 0 && x < grid.width && y < grid.height) sums[cell] += heat[y * grid.width + x];
        }
    return sums;
}

/// By the square root, or one who stands still would outshine all who walk.
std::string heat_svg(const Traces& traces, double height) {
    constexpr std::array colors{"#3b4cc0", "#2c8fd6", "#2fc7b5", "#8fdc4a",
                                "#f5e03a", "#f99b2c", "#ee5a24", "#c4121e"};
    constexpr Size grid = Traces::grid;
    const std::vector<double> heat = spread(traces.heat());
    const double hottest = std::ranges::max(heat);
    std::array<std::string, colors.size()> cells;
    for (int cell = 0; cell < std::ssize(heat); ++cell)
        if (heat[cell] > hottest / 1000)
            cells.at(static_cast<size_t>(0.999 * colors.size() * std::sqrt(heat[cell] / hottest))) +=
                fmt::format("M{} {}h1v1h-1z", cell % grid.width, cell / grid.width);
    std::string svg;
    for (size_t level = 0; level < colors.size(); ++level)
        if (!cells[level].empty())
            svg += fmt::format(R"(<path fill="{}" d="{}"/>)", colors[level], cells[level]);
    return fmt::format(R"svg(<g class="heat"><g transform="scale({:.3f} {:.3f})">{}</g></g>)svg",
                       map_width / grid.width, height / grid.height, svg);
}

std::string points_text(const std::vector<Point>& points, const Mapping& to_map) {
    std::string text;
    for (const Point point : points)
        text += fmt::format("{:.0f},{:.0f} ", to_map.to_picture(point).x, to_map.to_picture(point).y);
    return text;
}

/// Each has the hue of its direction, and a dot at its end.
std::string paths_svg(const std::vector<Traces::Path>& paths, double height) {
    std::string svg;
    for (const Traces::Path& path : paths) {
        const double hue =
            180 + 180 * std::atan2(path.back().y - path.front().y, path.back().x - path.front().x) / M_PI;
        svg += fmt::format(
            R"svg(<g class="path" color="hsl({:.0f},95%,58%)"><polyline points="{}"/><circle cx="{:.0f}" cy="{:.0f}" r="4"/></g>)svg"
            "\n",
            hue, points_text(path, {1 / map_width, 1 / height}), path.back().x * map_width,
            path.back().y * height);
    }
    return svg;
}

std::string outlines_svg(const std::vector<Outline>& outlines, const Mapping& to_map, double height) {
    std::string svg;
    for (const Outline& outline : outlines) {
        if (outline.track || outline.points.empty()) continue;
        svg += fmt::format(R"(<{} class="outline" points="{}"/>)", outline.closed ? "polygon" : "polyline",
                           points_text(outline.points, to_map));
        if (outline.caption.empty()) continue;
        const Point at = to_map.to_picture(outline.points.front());
        svg += fmt::format(R"(<text x="{:.0f}" y="{:.0f}">{}</text>)",
                           std::min(std::max(at.x, 0.0) + 10, map_width - 150),
                           std::min(std::max(at.y, 0.0) + 32, height - 10), escaped(outline.stage_id));
    }
    return svg;
}

}  // namespace

std::string scene_html(const Scene& scene, size_t number) {
    const double scale = scene.size.width / map_width;
    const double height = scene.size.height / scale;
    const Mapping to_map{scale, scale};
    const std::string outlines = outlines_svg(scene.outlines, to_map, height);
    const auto figure = [&](const std::string& caption, const std::string& svg) {
        return fmt::format(
            R"(<figure><figcaption>{0}</figcaption><svg class="map" viewBox="0 0 {1} {2:.0f}" role="img" aria-label="{0}">{3}{4}</svg></figure>)"
            "\n",
            caption, map_width, height, svg, outlines);
    };
    const std::vector<Traces::Path> paths = scene.traces.paths();
    const int64_t all = scene.traces.path_count();
    return R"(<div class="maps">)" +
           figure("Where time was spent, from blue to red",
                  picture_svg(scene.backdrop, to_map, number) + heat_svg(scene.traces, height)) +
           figure(std::ssize(paths) < all
                      ? fmt::format("{} of {} paths, coloured by direction", paths.size(), count_text(all))
                      : "Paths, coloured by direction",
                  fmt::format(R"(<use href="#scene{}" opacity="0.6"/>)", number) + paths_svg(paths, height)) +
           "</div>\n";
}

}  // namespace framelane::report
