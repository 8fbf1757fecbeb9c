#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Blobs {
    static constexpr StageInfo info{.name = "blobs",
                                    .group = "Detection",
                                    .help =
                                        "Makes a detection of each connected part of a mask, such as that of "
                                        "`motion` or `threshold`. Levels "
                                        "from 128 on count. The label is `object`, and the score is the "
                                        "share of its box that a part fills.",
                                    .detects = true,
                                    .synonyms = "connected components contours regions"};

    int min_area = 0;

    static void declare(Params<Blobs>& params) {
        params.add(&Blobs::min_area,
                   {.name = "min_area",
                    .help = "Smaller parts are left out. 0 takes a thousandth of the picture.",
                    .unit = "px",
                    .limits = {0, max_pixels},
                    .slider = {0, 5000},
                    .zero = "automatic"});
    }

    static Vocabulary vocabulary() { return {{"object"}}; }

    void run(Step& step) const {
        Backend& backend = step.backend();
        const int least =
            min_area > 0 ? min_area : static_cast<int>(ceil_div<int64_t>(step.size().area(), 1000));
        const auto parts = backend.array<Component>(most_components(step.size(), least), Memory::host);
        const auto count = backend.array<int>(1, Memory::host);
        backend.find_components(step.luma(), least, parts.data(), count.data());
        step.then([parts, count, mapping = step.mapping()](HostStep& done) {
            const std::span found = parts.first(count[0]);
            // The device lists them in no order.
            std::ranges::sort(found, {},
                              [](const Component& part) { return std::pair(-filled_share(part), part); });
            for (const Component& part : found)
                done.add({mapping.to_source(box_from(part)), filled_share(part), "object"});
        });
    }

private:
    static Box box_from(const Component& part) {
        return {1.0 * part.left, 1.0 * part.top, 1.0 * (part.right - part.left),
                1.0 * (part.bottom - part.top)};
    }
    static double filled_share(const Component& part) { return part.area / box_from(part).area(); }
};

template const StageType& type_of<Blobs>();

}  // namespace framelane::stages
