#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Redact {
    static constexpr StageInfo info{
        .name = "redact",
        .group = "People",
        .help = "Hides the detections. Whoever the detector misses stays visible, so check the result.",
        .has_memory = true,
        .reads_results = true};

    enum class Mode : uint8_t { blur, pixelate, fill };
    Mode mode = Mode::blur;
    double padding = 0.15;
    int hold = 3, size = 0;

    static void declare(Params<Redact>& params) {
        params.add(&Redact::mode,
                   {.name = "mode",
                    .help = "`fill` paints black, and is the only one that leaves nothing to recover.",
                    .choices = {"blur", "pixelate", "fill"}});
        params.add(&Redact::padding, {.name = "padding",
                                      .help = "Added on each side, as a fraction of the box.",
                                      .limits = {0, 5},
                                      .slider = {0, 1}});
        params.add(&Redact::hold, {.name = "hold",
                                   .help = "A box is also hidden this long before and after it was found.",
                                   .unit = "frames",
                                   .limits = {0, 60},
                                   .slider = {0, 15}});
        params.add(&Redact::size,
                   {.name = "size",
                    .help = "Of the smallest detail that is left. 0 takes a 36th of the picture's height.",
                    .unit = "px",
                    .limits = {0, 1000},
                    .slider = {0, 100}});
    }

    int look_ahead() const { return hold; }

    void run(Step& step) const {
        const Mapping map = step.mapping();
        std::vector<Rect> rects;
        for (const Box& box : boxes_to_hide(step))
            if (const Rect rect =
                    intersection(map.to_picture(box.grown(padding)).enclosing(), step.frame.size());
                !rect.empty())
                rects.push_back(rect);
        if (rects.empty()) return;

        Backend& backend = step.backend;
        const Picture mask = backend.image(step.frame.size()), result = copied(backend, step.picture());
        fill(backend, mask, 0);
        for (const Rect& rect : rects) fill(backend, mask.crop(rect), 255);
        copy_masked(backend, obscured(backend, step.picture()), result, mask);
        step.replace(result);
    }

private:
    /// The boxes of the last frames, oldest first.
    using Recent = std::vector<std::vector<Box>>;

    std::vector<Box> boxes_to_hide(Step& step) const {
        Recent recent = step.memory<Recent>() != nullptr ? *step.memory<Recent>() : Recent{};
        if (std::ssize(recent) > hold) recent.erase(recent.begin(), recent.end() - hold);
        recent.emplace_back();
        for (const Detection& detection : step.frame.detections) recent.back().push_back(detection.box);

        std::vector<Box> boxes;
        for (const auto& past : recent) boxes.insert(boxes.end(), past.begin(), past.end());
        for (const Frame* later : step.upcoming)
            for (const Detection& detection : later->detections) boxes.push_back(detection.box);
        step.remember(std::move(recent));
        return boxes;
    }

    /// The whole picture, so that the cover does not shimmer as boxes move or overlap.
    Picture obscured(Backend& backend, const Picture& picture) const {
        if (mode == Mode::fill) {
            Picture black = backend.image_like(picture);
            fill(backend, black, 0);
            return black;
        }
        const int cell = size > 0 ? size : std::max(picture.size.height / 36, 8);
        const Picture cells = resized(
            backend, picture, {ceil_div(picture.size.width, cell), ceil_div(picture.size.height, cell)});
        if (mode == Mode::pixelate) return repeated(backend, cells, picture.size);
        return resized(backend, filtered(backend, cells, SeparableFilter::gaussian(0.8)), picture.size);
    }
};

template const StageType& type_of<Redact>();

}  // namespace framelane::stages
