#include "pipeline/training/examples.hpp"

#include "kernels/detect/hog_descriptor.hpp"
#include "pipeline/evaluation/matching.hpp"

namespace framelane::training {
namespace {

constexpr int margin = 16;

/// Bilinear, with the picture reflected beyond its border. Coordinates count pixel edges.
uint8_t level_at(ConstPixels gray, double x, double y) {
    const auto tap = [](double position, int length) {
        const auto fixed = static_cast<int>(std::floor(256 * position - 127.5));
        return patch::Tap{static_cast<int16_t>(border_index(fixed >> 8, length, Border::reflect)),
                          static_cast<int16_t>(border_index((fixed >> 8) + 1, length, Border::reflect)),
                          static_cast<int16_t>(fixed & 255)};
    };
    return static_cast<uint8_t>(
        round_shift(patch::sample_at(gray, tap(x, gray.size.width), tap(y, gray.size.height)), 16));
}

/// `lean` moves the top row to the left, and the bottom one to the right, by this share of the height.
void resample(ConstPixels gray, const Box& region, Pixels out, double lean = 0) {
    const double step_x = region.width / out.size.width, step_y = region.height / out.size.height;
    for (int y = 0; y < out.size.height; ++y) {
        const double down = (y + 0.5) * step_y, left = region.x + lean * (down - region.height / 2);
        for (int x = 0; x < out.size.width; ++x)
            out(x, y) = level_at(gray, left + (x + 0.5) * step_x, region.y + down);
    }
}

}  // namespace

std::vector<float> hog_features(const Example& example, Size window) {
    const Size size{window.width + 2, window.height + 2};
    std::vector<uint8_t> bytes(size.area());
    const Pixels pixels{bytes.data(), size, size.width};
    const Box& box = example.window;
    resample(example.gray,
             box_around(box.centre(), box.width * size.width / window.width,
                        box.height * size.height / window.height),
             pixels);
    return hog::describe(pixels);
}

std::vector<uint8_t> patch_features(const Example& example, Size cells) {
    const auto fixed = [](double length) {
        return int64_t{std::llround(std::ldexp(length, patch::fraction_bits))};
    };
    const Box& box = example.window;
    patch::Workspace work;
    patch::describe(example.gray, {fixed(box.x), fixed(box.width)}, {fixed(box.y), fixed(box.height)}, cells,
                    work);
    return {work.values, work.values + patch::channels * cells.area() + 1};
}

ExampleMaker::ExampleMaker(Backend& backend, const HogModel& model, std::span<const Scene> scenes)
    : backend_(backend), window_(model.classifier.window), object_(model.object) {
    const Size size{window_.width + 2 * margin, window_.height + 2 * margin};
    for (const Scene& scene : scenes) {
        if (scene.is_complete) backgrounds_.push_back(&scene);
        for (const Detection& label : scene.labels) {
            if (!evaluation::is_required(label)) continue;
            const double scale = label.box.height / object_.height;
            const auto samples = static_cast<int>(std::clamp(std::round(scale), 1.0, 4.0));
            const Picture fine = backend.image({samples * size.width, samples * size.height});
            resample(scene.gray, box_around(label.box.centre(), scale * size.width, scale * size.height),
                     fine);
            cutouts_.push_back(resized(backend, fine, size));
        }
    }
}

void ExampleMaker::hide_part(Pixels cutout, Random& random) const {
    const Box object{object_.x + margin, object_.y + margin, object_.width, object_.height};
    const bool from_below = random.chance(1.0 / 3);
    const auto top = static_cast<int>(
        object.y + object.height * (from_below ? random.between(0.62, 0.92) : random.between(-0.1, 0.4)));
    const int width = from_below ? cutout.size.width
                                 : static_cast<int>(object.x + object.width * random.between(0.12, 0.45));
    const Pixels hidden = cutout.crop({0, top, width, cutout.size.height - top});
    if (!from_below && random.chance(0.5)) {
        // By another such object, whose far edge ends where the cover does.
        const double left = object.x + 0.82 * object.width - width;
        return resample(cutouts_[random.below(cutouts_.size())],
                        {left, 1.0 * top, 1.0 * width, 1.0 * hidden.size.height}, hidden);
    }
    if (const Example cover = background(random); cover.gray)
        resample(cover.gray, {cover.window.x, cover.window.y, 1.0 * width, 1.0 * hidden.size.height}, hidden);
}

Picture ExampleMaker::altered(size_t object, Random& random) const {
    const Picture& plain = cutouts_[object % cutouts_.size()];
    Picture picture = backend_.image(plain.size);
    const Box whole = box_of(plain.size);
    resample(plain, whole, picture, random.around(0.04));
    if (random.chance(0.15)) hide_part(picture, random);

    std::array<uint8_t, levels> tones{};
    const double gamma = std::exp(random.between(-0.5, 0.8)), gain = random.between(0.7, 1.3);
    for (int i = 0; i < levels; ++i)
        tones[i] = saturate(static_cast<int>(255 * gain * std::pow(i / 255.0, gamma)));
    picture = looked_up(backend_, picture, tones.data());
    if (random.chance(0.5)) picture = reoriented(backend_, picture, {.flip_x = true});
    const double scale = random.chance(0.6) ? random.between(0.5, 1) : 1;
    return resized(backend_, picture,
                   {static_cast<int>(scale * whole.width), static_cast<int>(scale * whole.height)});
}

Example ExampleMaker::positive(size_t object, Jitter jitter, Random& random) const {
    Picture picture = altered(object, random);
    const Mapping map = Mapping{}.showing(box_of(cutouts_[0].size), picture.size);
    const double size = std::exp(random.around(jitter.size)), stretch = random.between(0.92, 1.08);
    const Point ideal = box_of(cutouts_[0].size).centre(),
                centre{ideal.x + random.around(jitter.x), ideal.y + random.around(jitter.y)};
    if (random.chance(0.15))
        picture.size.height =
            static_cast<int>((margin + object_.y + object_.height * random.between(0.7, 1.06)) / map.scale_y);
    return {picture,
            map.to_picture(box_around(centre, size * stretch * window_.width, size * window_.height))};
}

Example ExampleMaker::part(size_t object, Random& random) const {
    const Picture picture = altered(object, random);
    const double size = std::exp(random.between(-1.4, -0.5));
    const Point ideal = box_of(cutouts_[0].size).centre(),
                centre{ideal.x + random.around(object_.width * 0.35),
                       ideal.y + random.around(0.38 * object_.height)};
    return {picture, Mapping{}
                         .showing(box_of(cutouts_[0].size), picture.size)
                         .to_picture(box_around(centre, size * window_.width, size * window_.height))};
}

Example ExampleMaker::background(Random& random) const {
    for (int attempt = 0; attempt < 20; ++attempt) {
        const Scene& scene = *backgrounds_[random.below(backgrounds_.size())];
        const Point centre{random.between(0, scene.gray.size.width),
                           random.between(0, scene.gray.size.height)};
        const double size = random.between(0.5, 2);
        if (const Box window = box_around(centre, size * window_.width, size * window_.height);
            is_background(scene, window))
            return {scene.gray, window};
    }
    return {};
}

bool ExampleMaker::is_background(const Scene& scene, const Box& window) const {
    constexpr double most_overlap = 0.25;
    const Box object = Mapping{}.showing(window, window_).to_source(object_);
    return std::ranges::none_of(scene.labels, [&](const Detection& label) {
        // A "don't care" box may stand for a whole crowd.
        return evaluation::is_required(label)
                   ? intersection_over_union(label.box, object) > most_overlap
                   : intersection(label.box, object).area() > most_overlap * object.area();
    });
}

}  // namespace framelane::training
