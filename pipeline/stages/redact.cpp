#include "kernels/background.hpp"
#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Redact {
    static constexpr StageInfo info{
        .name = "redact",
        .group = "People",
        .help = "Hides the detections. Whoever the detector misses stays visible, so check the result.",
        .has_memory = true,
        .reads_results = true,
        .redacts = true};

    enum class Mode : uint8_t { blur, pixelate, fill };
    Mode mode = Mode::blur;
    double padding = 0.15;
    int hold = 3, size = 0;
    bool motion = false;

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
        params.add(
            &Redact::motion,
            {.name = "motion", .help = "Also hides whatever moves, grown by `size`. For a fixed camera."});
    }

    int look_ahead() const { return hold; }

    void run(Step& step) const {
        Backend& backend = step.backend;
        Past past = step.memory<Past>() != nullptr ? *step.memory<Past>() : Past{};
        const std::vector<Rect> rects = rects_to_hide(step, past);
        Picture mask;
        if (motion) {
            const Movement found = find_movement(backend, step.luma(), &past.background,
                                                 Background::usual_threshold, Background::usual_rate);
            past.background = found.next;
            // Specks go, and what is left grows over the holes in a moving body.
            mask = morphed(backend, morphed(backend, found.mask, 1, Extreme::least),
                           detail_size(step.frame.size()), Extreme::greatest);
        } else if (!rects.empty()) {
            fill(backend, mask = backend.image(step.frame.size()), 0);
        }
        step.remember(std::move(past));
        if (!mask) return;

        for (const Rect& rect : rects) fill(backend, mask.crop(rect), 255);
        const Picture result = copied(backend, step.picture());
        copy_masked(backend, obscured(backend, step.picture()), result, mask);
        step.replace(result);
    }

private:
    struct Past {
        std::vector<std::vector<Box>> boxes;  ///< Of the last frames, oldest first.
        Background background;
    };

    std::vector<Rect> rects_to_hide(Step& step, Past& past) const {
        if (std::ssize(past.boxes) > hold) past.boxes.erase(past.boxes.begin(), past.boxes.end() - hold);
        past.boxes.emplace_back();
        for (const Detection& detection : step.frame.detections) past.boxes.back().push_back(detection.box);

        std::vector<Rect> rects;
        const auto hide = [&, map = step.mapping()](const Box& box) {
            const Box inside = intersection(map.to_picture(box.grown(padding)), box_of(step.frame.size()));
            if (inside.area() > 0) rects.push_back(intersection(inside.enclosing(), step.frame.size()));
        };
        for (const std::vector<Box>& boxes : past.boxes) std::ranges::for_each(boxes, hide);
        for (const Frame* later : step.upcoming)
            std::ranges::for_each(later->detections, hide, &Detection::box);
        return rects;
    }

    int detail_size(Size picture) const { return size > 0 ? size : std::max(picture.height / 36, 8); }

    /// The whole picture, so that the cover does not shimmer as boxes move or overlap.
    Picture obscured(Backend& backend, const Picture& picture) const {
        if (mode == Mode::fill) {
            Picture black = backend.image_like(picture);
            fill(backend, black, 0);
            return black;
        }
        const int cell = detail_size(picture.size);
        const Picture cells = resized(
            backend, picture, {ceil_div(picture.size.width, cell), ceil_div(picture.size.height, cell)});
        if (mode == Mode::pixelate) return repeated(backend, cells, picture.size);
        return resized(backend, filtered(backend, cells, SeparableFilter::gaussian(0.8)), picture.size);
    }
};

template const StageType& type_of<Redact>();

}  // namespace framelane::stages
