#include "kernels/algorithms.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace framelane {

Picture to_gray(Backend& backend, const Picture& src) {
    if (src.channels == 1) return src;
    Picture dst = backend.image(src.size);
    backend.transform(LumaOfRgba{}, src.as<Rgba>(), dst);
    return dst;
}

Picture to_rgba(Backend& backend, const Picture& src) {
    if (src.channels == 4) return src;
    Picture dst = backend.image(src.size, 4);
    backend.transform(GrayToRgba{}, src, dst.as<Rgba>());
    return dst;
}

Picture with_luma(Backend& backend, ConstPixels color, ConstPixels before, ConstPixels after) {
    Picture dst = backend.image_like(color);
    backend.for_each_pixel(dst.size, ReplaceLuma{color.as<Rgba>(), before, after, dst.as<Rgba>()});
    return dst;
}

Picture copied(Backend& backend, ConstPixels src, Memory memory) {
    Picture dst = backend.image(src.size, src.channels, memory);
    backend.copy(src, dst);
    return dst;
}

Picture reoriented(Backend& backend, const Picture& src, Orientation orientation) {
    if (orientation == Orientation{}) return src;
    Picture dst = backend.image(orientation.turn(src.size), src.channels);
    if (src.channels == 1)
        backend.for_each_pixel(dst.size, Reorient<uint8_t>{src, dst, orientation});
    else
        backend.for_each_pixel(dst.size, Reorient<Rgba>{src.as<Rgba>(), dst.as<Rgba>(), orientation});
    return dst;
}

Picture warped(Backend& backend, ConstPixels src, Size size, const SamplingGrid& grid, Surround surround) {
    Picture dst = backend.image(size, src.channels);
    if (src.channels == 1)
        backend.for_each_pixel(dst.size, Warp<uint8_t>{src, dst, grid, surround});
    else
        backend.for_each_pixel(dst.size,
                               Warp<uint32_t>{src.as<uint32_t>(), dst.as<uint32_t>(), grid, surround});
    return dst;
}

Picture resized(Backend& backend, const Picture& src, Size size) {
    if (size == src.size) return src;
    Picture dst = backend.image(size, src.channels);
    backend.resize(src, dst);
    return dst;
}

Picture halved(Backend& backend, ConstPixels src) {
    Picture dst = backend.image(half_size(src.size), src.channels);
    backend.pyramid_down(src, dst);
    return dst;
}

Picture pyramid_detail(Backend& backend, ConstPixels fine, ConstPixels coarse) {
    Picture result = backend.image_like(fine);
    backend.for_each_pixel(result.size, PyramidUp{coarse, result});
    backend.combine(CentredDifference{}, fine, result, result);
    return result;
}

Picture pyramid_mosaic(Backend& backend, Picture fine, PyramidKind kind) {
    const Size full = fine.size;
    Picture result = backend.image(mosaic_size(full), fine.channels);
    fill(backend, result, 0);
    Rect place{0, 0, full.width, full.height};
    do {
        Picture coarse = halved(backend, fine);
        backend.copy(kind == PyramidKind::laplacian ? pyramid_detail(backend, fine, coarse) : fine,
                     result.crop(place));
        place = {full.width, place.x == 0 ? 0 : place.y + place.height, coarse.size.width,
                 coarse.size.height};
        fine = std::move(coarse);
    } while (place.y + place.height <= full.height && fine.size.area() > 1);
    return result;
}

void fill(Backend& backend, Pixels dst, uint8_t level) {
    if (dst.channels == 1)
        backend.for_each_pixel(dst.size, Fill<uint8_t>{dst, level});
    else
        backend.for_each_pixel(dst.size, Fill<Rgba>{dst.as<Rgba>(), {level, level, level, 255}});
}

void copy_masked(Backend& backend, ConstPixels src, Pixels dst, ConstPixels mask) {
    if (src.channels == 1)
        backend.transform(Keep<uint8_t>{}, src, dst, mask);
    else
        backend.transform(Keep<Rgba>{}, src.as<Rgba>(), dst.as<Rgba>(), mask);
}

Picture filtered(Backend& backend, ConstPixels src, const SeparableFilter& filter, Border border) {
    Picture dst = backend.image_like(src);
    backend.separable_filter(src, dst, filter, border);
    return dst;
}

Picture window_means(Backend& backend, ConstPixels src, int radius, Border border) {
    Picture dst = backend.image_like(src);
    backend.box_mean(src, dst, radius, border);
    return dst;
}

Picture window_deviations(Backend& backend, ConstPixels gray, int radius) {
    const auto sums = backend.image<uint32_t>(gray.size);
    const auto squares = backend.image<uint64_t>(gray.size);
    backend.integral(gray, 0, sums);
    backend.integral(gray, 0, squares, Summand::squares);
    Picture dst = backend.image(gray.size);
    backend.for_each_pixel(dst.size, WindowDeviation{sums, squares, dst, radius});
    return dst;
}

Picture morphed(Backend& backend, ConstPixels src, int radius, Extreme extreme) {
    int reached = std::min(radius, max_direct_morphology_radius);
    Picture result = backend.image_like(src);
    backend.morphology(src, result, reached, extreme);
    while (reached < radius) {
        const int distance = std::min(2 * reached + 1, radius - reached);
        Picture wider = backend.image_like(src);
        backend.for_each_pixel({src.row_length(), src.size.height},
                               SpreadExtreme{result, wider, distance, extreme});
        result = std::move(wider);
        reached += distance;
    }
    return result;
}

Picture edge_strengths(Backend& backend, ConstPixels src, EdgeFilter filter) {
    Picture dst = backend.image_like(src);
    backend.edge_filter(src, dst, filter);
    return dst;
}

Picture canny_edges(Backend& backend, ConstPixels gray, int low, int high) {
    Picture marks = backend.image(gray.size);
    backend.mark_edges(gray, marks, std::min(low, high), std::max(low, high));
    backend.trace_edges(marks);
    return marks;
}

Array<Statistics> statistics_of(Backend& backend, ConstPixels gray, ConstPixels mask) {
    auto result = backend.array<Statistics>(1, Memory::host);
    backend.statistics(gray, mask, result.data());
    return result;
}

Array<uint32_t> histogram_of(Backend& backend, ConstPixels src, Memory memory) {
    auto counts = backend.array<uint32_t>(src.channels == 1 ? levels : 3 * levels, memory);
    backend.histogram(src, counts.data());
    return counts;
}

Picture looked_up(Backend& backend, ConstPixels src, const uint8_t* table) {
    Picture dst = backend.image_like(src);
    backend.transform(Lookup{{}, table}, src, dst);
    return dst;
}

Picture equalized(Backend& backend, ConstPixels gray) {
    const auto table = backend.array<uint8_t>(levels);
    backend.equalization_table(histogram_of(backend, gray).data(), table.data());
    return looked_up(backend, gray, table.data());
}

Picture clahe_equalized(Backend& backend, ConstPixels gray, int tiles, double clip) {
    const TileGrid grid = TileGrid::make(gray.size, tiles, clip);
    const auto tables = backend.array<uint8_t>(size_t{levels} * tiles * tiles);
    backend.tile_tables(gray, grid, tables.data());
    Picture dst = backend.image(gray.size);
    const Size gaps{levels, (tiles + 1) * (tiles + 1)};
    const auto corners = backend.array<uint32_t>(gaps.area());
    backend.for_each_pixel(gaps, PackTileTables{tables.data(), corners.data(), tiles});
    backend.apply_tile_tables(gray, grid, corners.data(), dst);
    return dst;
}

HogScan start_hog_scan(Backend& backend, HogScanner& scanner, const HogPyramid& pyramid, ConstPixels gray,
                       float threshold) {
    constexpr size_t room_for_hits = 32768;
    HogScan scan{threshold, backend.array<float>(pyramid.windows),
                 backend.array<HogHit>(room_for_hits, Memory::host), backend.array<int>(1, Memory::host)};
    scanner.scan(gray, scan);
    return scan;
}

namespace {

/// A radix sort. Sorting by comparison would spend its time on mispredicted branches.
void sort_by_window(std::vector<HogHit>& hits, size_t windows) {
    constexpr int bits = 7, digits = 1 << bits;
    std::vector<HogHit> sorted(hits.size());
    for (int shift = 0; windows >> shift > 0; shift += bits) {
        std::array<int, digits> places{};
        for (const HogHit& hit : hits) ++places[(hit.window >> shift) % digits];
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
        for (const HogHit& hit : hits) sorted[places[(hit.window >> shift) % digits]++] = hit;
        hits.swap(sorted);
    }
}

}  // namespace

std::vector<HogHit> collect_hits(Backend& backend, const HogScan& scan) {
    std::vector<HogHit> hits;
    if (const size_t count = scan.count[0]; count <= scan.hits.size()) {
        hits.assign(scan.hits.data(), scan.hits.data() + count);
        sort_by_window(hits, scan.scores.size());
        return hits;
    }
    const auto scores = backend.download(scan.scores);
    backend.finish();
    for (int window = 0; window < std::ssize(scores); ++window)
        if (scores[window] >= scan.threshold) hits.push_back({window, scores[window]});
    return hits;
}

void warm_up(Backend& backend) {
    const auto dot = backend.image({1, 1});
    const EventPtr start = backend.mark();
    backend.for_each_pixel(dot.size, Fill<uint8_t>{dot, 0});
    const EventPtr end = backend.mark();
    end->wait();
    end->milliseconds_since(*start);
}

}  // namespace framelane
