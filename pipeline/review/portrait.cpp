#include "pipeline/review/portrait.hpp"

#include <numeric>
#include <span>

namespace framelane::review {
namespace {

constexpr int bins_per_axis = 4, color_bins = bins_per_axis * bins_per_axis * bins_per_axis, bands = 4;
constexpr Size shading_grid{6, 8};
static_assert(bands * color_bins + shading_grid.area() == std::tuple_size_v<decltype(Portrait::traits)>);

double luma_of(Rgba pixel) {
    return 0.3 * pixel.r + 0.59 * pixel.g + 0.11 * pixel.b;
}

template <class Visit>
void for_pixels_in(const Portrait& portrait, const Box& box, Visit visit) {
    const Rect rect = intersection(box.enclosing(), Portrait::size);
    for (int y = rect.y; y < rect.y + rect.height; ++y)
        for (int x = rect.x; x < rect.x + rect.width; ++x)
            visit(portrait.pixels.at(y * Portrait::size.width + x));
}

/// A histogram over brightness and two opponent colours. Each pixel counts for the bins around it, so that a
/// small change of the light is a small change here. Square roots keep one large area from outweighing the
/// rest.
void describe_colors(const Portrait& portrait, const Box& band, std::span<uint8_t> traits) {
    std::array<double, color_bins> counts{};
    double all = 1e-9;
    for_pixels_in(portrait, band, [&](Rgba pixel) {
        const double luma = luma_of(pixel);
        const std::array place{luma / 255, 0.5 + 1.2 * (pixel.r - luma) / (luma + 40),
                               0.5 + 1.2 * (pixel.b - luma) / (luma + 40)};
        for (int corner = 0; corner < 8; ++corner) {
            int bin = 0;
            double weight = 1;
            for (int axis = 0; axis < 3; ++axis) {
                const double at = std::clamp(place.at(axis), 0.0, 0.999) * (bins_per_axis - 1);
                const int side = corner >> axis & 1;
                bin = bin * bins_per_axis + static_cast<int>(at) + side;
                weight *= side == 1 ? at - std::floor(at) : 1 - at + std::floor(at);
            }
            counts.at(bin) += weight;
        }
        ++all;
    });
    std::ranges::transform(counts, traits.begin(),
                           [&](double count) { return std::lround(255 * std::sqrt(count / all)); });
}

/// Mean levels on a grid, whatever the brightness and the contrast are.
void describe_shading(const Portrait& portrait, const Box& subject, std::span<uint8_t> traits) {
    std::array<double, shading_grid.area()> means{};
    const double width = subject.width / shading_grid.width;
    const double height = subject.height / shading_grid.height;
    for (int row = 0; row < shading_grid.height; ++row)
        for (int column = 0; column < shading_grid.width; ++column) {
            double sum = 0;
            double count = 1e-9;
            for_pixels_in(portrait, {subject.x + column * width, subject.y + row * height, width, height},
                          [&](Rgba pixel) {
                              sum += luma_of(pixel);
                              ++count;
                          });
            means.at(row * shading_grid.width + column) = sum / count;
        }
    const double mean = std::reduce(means.begin(), means.end()) / means.size();
    for (double& level : means) level -= mean;
    const double length = std::sqrt(std::inner_product(means.begin(), means.end(), means.begin(), 100.0));
    std::ranges::transform(means, traits.begin(),
                           [&](double level) { return std::lround(128 + 100 * level / length); });
}

}  // namespace

Box Portrait::view_of(const Box& box, bool is_face) {
    constexpr double shape = 1.0 * size.width / size.height;
    const double height = std::max({box.height, box.width / shape, 2.0}) * (is_face ? 2 : 1.1);
    return box_around({box.centre().x, box.centre().y + (is_face ? 0.1 * height : 0)}, height * shape,
                      height);
}

void Portrait::describe(const Box& subject, bool is_face) {
    // Hair and clothes tell more than the colour of a face does, and what is beside it is background.
    const Box column =
        is_face ? Box{subject.x, subject.y - 0.2 * subject.height, subject.width, 1.9 * subject.height}
                : Box{subject.x + 0.2 * subject.width, subject.y, 0.6 * subject.width, subject.height};
    std::span<uint8_t> rest = traits;
    for (int band = 0; band < bands; ++band, rest = rest.subspan(color_bins))
        describe_colors(
            *this, {column.x, column.y + band * column.height / bands, column.width, column.height / bands},
            rest);
    describe_shading(*this, subject, rest);
}

int unlikeness(const Portrait& a, const Portrait& b) {
    int sum = 0;
    for (size_t i = 0; i < a.traits.size(); ++i)
        sum += (a.traits[i] - b.traits[i]) * (a.traits[i] - b.traits[i]);
    return sum;
}

}  // namespace framelane::review
