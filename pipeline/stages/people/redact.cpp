#include <fmt/format.h>

#include <map>
#include <ranges>

#include "kernels/background.hpp"
#include "kernels/covering.hpp"
#include "pipeline/stages/people/class_choice.hpp"

namespace framelane::stages {

struct Redact : ClassChoice {
    static constexpr StageInfo info{
        .name = "redact",
        .group = "People",
        .help = "Hides the detections. Whoever the detector misses stays visible, so check the result.",
        .reads_detections = true,
        .synonyms = "blur hide anonymise anonymize censor pixelate mosaic mask obscure privacy"};

    using Mode = Obscuring;
    Mode mode = Mode::blur;
    double padding = 0.15;
    int hold = 3, size = 0;
    bool motion = false, list = false;
    enum class Form : uint8_t { box, ellipse };
    Form shape = Form::box;

    static void declare(Params<Redact>& params) {
        params.add(&Redact::mode,
                   {.name = "mode",
                    .help = "`fill` paints black, and is the only one that leaves nothing to recover.",
                    .choices = {"blur", "pixelate", "fill"}});
        params.add(&Redact::padding, {.name = "padding",
                                      .help = "Added on each side, as a fraction of the box.",
                                      .limits = {0, 5},
                                      .slider = {0, 1}});
        params.add(&Redact::hold,
                   {.name = "hold",
                    .help = "A box is also hidden this long before and after it was found, but "
                            "not across a hard cut that `track` has seen.",
                    .unit = "frames",
                    .limits = {0, 60},
                    .slider = {0, 15}});
        params.add(&Redact::size,
                   {.name = "size",
                    .help = "Of the smallest detail that is left. 0 takes about a third of each box, and at "
                            "least a 36th of the picture's height.",
                    .unit = "px",
                    .limits = {0, 1000},
                    .slider = {0, 100},
                    .zero = "automatic"});
        params.add(
            &Redact::motion,
            {.name = "motion", .help = "Also hides whatever moves, grown by `size`. For a fixed camera."});
        params.add(&Redact::shape, {.name = "shape",
                                    .help = "An ellipse passes through the corners of the padded box.",
                                    .choices = {"box", "ellipse"}});
        params.add(&Redact::classes,
                   classes_param("Those to hide, such as `face`. Without any, all are hidden.", "hide"));
        params.add(&Redact::list,
                   {.name = "list", .help = "Lists every cover in results that are JSON Lines."});
    }

    Needs needs() const {
        return {.order = hold > 0 || motion,
                .results = true,
                .frames_ahead = motion ? std::max(hold, learning_frames) : hold,
                .frames_behind = hold,
                .only_paints = !motion};
    }

    Hiding hiding() const { return {classes, hold, motion, padding, shape == Form::ellipse}; }

    void run(Step& step) {
        const bool remembers = needs().order;
        Past past = remembers && step.state<Past>() != nullptr ? *step.state<Past>() : Past{};
        note_boxes(step, past);
        const Picture moving = motion ? moving_parts(step, past) : Picture{};
        const std::vector<Target> targets = targets_around(step, past);
        if (remembers) step.set_state(std::move(past));
        if (list || step.has_pixels()) note_covers(step.annotations(), targets);
        const Layers layers = layers_for(step, targets, moving);
        if (layers.empty() || !step.has_pixels()) return;

        const Samples result = covered(step.backend(), step.stored(), layers, mode);
        spare_the_kept(step, targets, moving, result);
        step.replace_samples(result);
        step.annotations().has_black_covers |= mode == Mode::fill;
    }

    void preroll(Step& step) const {
        if (!needs().order) return;
        Past past = step.state<Past>() != nullptr ? *step.state<Past>() : Past{};
        note_boxes(step, past);
        step.set_state(std::move(past));
    }

    void diagnose(const InputExtent& extent, const Log& log) const {
        diagnose_classes(extent, log);
        if (!extent.is_final) return;
        if (!has_hidden_) log.warn("nothing was hidden in any frame");
        if (mode != Mode::fill && size > 0 && largest_side_ > recognisable_cells * size)
            log.warn(fmt::format("size={} may leave a box of {:.0f} px recognisable; size=0 follows each box",
                                 size, largest_side_));
    }

private:
    /// A face can be found again from about five cells across, and told from others at about ten.
    static constexpr double most_cells = 3, recognisable_cells = 10;
    /// Until then, the background still holds whoever was there at the start.
    static constexpr int learning_frames = 24;

    struct Target : Cover::Cause {
        /// It is held from another frame, although this one shows where its track is now.
        bool is_echo = false;
    };

    struct Past {
        std::vector<std::vector<Target>> boxes;  ///< Of the last frames, oldest first.
        Size size;                               ///< Of the source that those lie in.
        Background background;
        int frames_learnt = 0;
    };

    using Layers = std::vector<CoverLayer>;

    /// Gives them in the pixels of a source of that size.
    std::vector<Target> boxes_in(const Frame& frame, Size source) const {
        std::vector<Target> boxes;
        for (const auto* found : {&frame.detections, &frame.tentative})
            for (const Detection& detection : *found)
                if (is_chosen(detection) && !detection.is_kept)
                    boxes.push_back(
                        {{frame.source().index, rescaled(detection.box, frame.source().size, source),
                          detection.label, detection.track}});
        return boxes;
    }

    void note_boxes(const Step& step, Past& past) const {
        if (step.ahead(0).follows_hard_cut) past.boxes.clear();
        if (std::ssize(past.boxes) > hold) past.boxes.erase(past.boxes.begin(), past.boxes.end() - hold);
        const Size source = step.source().size;
        if (past.size != source)
            for (Target& target : past.boxes | std::views::join)
                target.box = rescaled(target.box, past.size, source);
        past.size = source;
        past.boxes.push_back(boxes_in(step.ahead(0), source));
    }

    std::vector<Target> targets_around(const Step& step, const Past& past) const {
        const std::vector<Target>& present = past.boxes.back();
        std::vector<Target> targets = present;
        const auto add_held = [&](const std::vector<Target>& held) {
            for (const Target& target : held)
                targets.emplace_back(target).is_echo =
                    target.track && std::ranges::count(present, target.track, &Target::track) > 0;
        };
        std::for_each(past.boxes.begin(), past.boxes.end() - 1, add_held);
        for (int distance = 1; distance <= std::min(hold, step.frames_ahead()); ++distance) {
            if (step.ahead(distance).follows_hard_cut) break;
            add_held(boxes_in(step.ahead(distance), past.size));
        }
        return targets;
    }

    void note_covers(Annotations& found, std::span<const Target> targets) const {
        found.lists_covers |= list;
        for (const Target& target : targets)
            found.covers.push_back({target.box.grown(padding), shape == Form::ellipse, target});
        for (const Box& box : found.drawn) found.covers.push_back({box});
    }

    /// A picture's samples need not be square, and a frame may come without any.
    static Size grid_of(const Step& step) {
        return step.has_pixels() ? step.stored().size_in_samples() : step.size();
    }
    static Box to_samples(const Step& step, const Box& box) {
        return rescaled(step.mapping().to_picture(box), step.size(), grid_of(step));
    }

    /// The coarsest layer comes last, and so wins where they overlap.
    Layers layers_for(Step& step, std::span<const Target> targets, const Picture& moving) {
        std::map<int, CoverLayer> by_cell;
        const Size picture = step.size();
        const auto cover = [&, map = step.mapping()](const Box& box, double margin, Form form) {
            if (intersection(map.to_picture(box.grown(margin)), box_of(picture)).area() == 0) return;
            Box outer = Cover{to_samples(step, box.grown(margin)), form == Form::ellipse}.extent();
            // Only an absurd box reaches this far, and its numbers have to fit an int.
            outer = intersection(outer, box_of({max_side, max_side}).grown(100));
            const Box bare = map.to_picture(box);
            by_cell[cell_for(bare, picture)].regions.push_back({outer.enclosing(), form == Form::ellipse});
            largest_side_ = std::max(largest_side_, std::sqrt(bare.area()));
            has_hidden_ = true;
        };
        for (const Target& target : targets) cover(target.box, padding, shape);
        for (const Box& box : step.annotations().drawn) cover(box, 0, Form::box);
        // How near a moving thing is cannot be told, so it is taken to fill the picture.
        if (moving)
            by_cell[cell_for(box_of(picture), picture)].mask = resized(step.backend(), moving, grid_of(step));
        Layers layers;
        for (auto& [cell, layer] : by_cell) {
            layer.grid = {ceil_div(picture.width, cell), ceil_div(picture.height, cell)};
            layers.push_back(std::move(layer));
        }
        return layers;
    }

    /// A passer-by's cover lies over somebody who is kept visible, but its echoes do not.
    void spare_the_kept(Step& step, std::vector<Target> targets, const Picture& moving,
                        const Samples& result) {
        std::vector<Rect> spared;
        for (const Detection& detection : step.detections()) {
            if (!detection.is_kept) continue;
            const Box inside =
                intersection(to_samples(step, detection.box), box_of(result.size_in_samples()));
            const auto lies_over_it = [&](const Target& target) {
                return target.is_echo &&
                       intersection(target.box.grown(2 * padding + 0.25), detection.box).area() > 0;
            };
            if (inside.area() > 0 && std::ranges::any_of(targets, lies_over_it))
                spared.push_back(inside.enclosing());
        }
        if (spared.empty()) return;
        std::erase_if(targets, [](const Target& target) { return target.is_echo; });
        const Samples without_echoes =
            covered(step.backend(), step.stored(), layers_for(step, targets, moving), mode);
        for (const Rect& rect : spared) copy_part(step.backend(), without_echoes, result, rect);
    }

    Picture moving_parts(Step& step, Past& past) {
        Backend& backend = step.backend();
        if (past.background.average.size != step.size()) past.frames_learnt = 0;
        const Movement found =
            find_movement(backend, step.luma(), &past.background, Background::usual_threshold, {});
        past.background = found.next;
        if (past.frames_learnt < learning_frames) {
            ++past.frames_learnt;
            add_coming_changes(step, found.mask);
        }

        // Specks go, and what is left grows over the holes in a moving body.
        const Picture solid = morphed(backend, found.mask, 1, Extreme::least);
        if (!has_hidden_)
            step.then([this, sums = statistics_of(backend, solid)](HostStep& /*done*/) {
                has_hidden_ |= sums[0].sum > 0;
            });
        return morphed(backend, solid, finest_cell(step.size()), Extreme::greatest);
    }

    /// What differs from later frames moves too, and shows before any background is known.
    static void add_coming_changes(Step& step, Pixels mask) {
        constexpr int stride = learning_frames / 3;
        Backend& backend = step.backend();
        const Picture changed = backend.image(mask.size);
        for (int distance = std::min(step.frames_ahead(), learning_frames); distance > 0;
             distance -= stride) {
            const Frame& later = step.ahead(distance);
            if (later.size() != mask.size || later.source().is_preroll) continue;
            backend.combine(AbsoluteDifference{}, step.luma(), step.luma_ahead(distance), changed);
            backend.transform(Threshold{{}, Background::usual_threshold, false}, changed, changed);
            copy_masked(backend, changed, mask, changed);
        }
    }

    int finest_cell(Size picture) const { return size > 0 ? size : std::max(picture.height / 36, 8); }

    /// Cells grow by doubling, so that few sizes are needed and a box that wavers keeps its cover.
    int cell_for(const Box& box, Size picture) const {
        int cell = finest_cell(picture);
        if (size > 0 || mode == Mode::fill) return cell;
        const double wanted = std::min<double>(std::sqrt(box.area()) / most_cells, max_side);
        while (cell < wanted) cell *= 2;
        return cell;
    }

    // Only `diagnose` reads these, so no frame's result depends on them.
    bool has_hidden_ = false;
    double largest_side_ = 0;
};

template const StageType& type_of<Redact>();

}  // namespace framelane::stages
