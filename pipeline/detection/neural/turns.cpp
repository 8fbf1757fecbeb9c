// With `turns=auto`, a search has three rounds, each planned from the results so far:
// 1. The upright picture in full, and a glance at each other turn at a quarter of the size.
// 2. Closer looks at up to 12 places, where a glance found something or the upright score was weak.
// 3. The turn with the surest finds in full, unless that is upright.
#include "pipeline/detection/neural/turns.hpp"

#include <algorithm>
#include <array>

namespace framelane::neural {
namespace {

constexpr double sure_score = 0.5;

void sort_best_first(std::vector<Find>& finds) {
    std::ranges::stable_sort(finds, std::greater{}, [](const Find& find) { return find.detection.score; });
}

/// Takes the box unless one that was taken earlier lies at its place.
bool claim(std::vector<Box>& taken, const Box& box) {
    constexpr double same_place = 0.2;
    if (std::ranges::any_of(
            taken, [&](const Box& other) { return intersection_over_union(box, other) > same_place; }))
        return false;
    taken.push_back(box);
    return true;
}

View view_for(Purpose purpose, const Family& family, Rect region, int side, int turn) {
    View view = purpose == Purpose::closer_look ? View::in_square(family, region, side, turn)
                                                : View::of(family, region, side, turn);
    view.purpose = purpose;
    return view;
}

/// A square around the box, as far as the picture has room for it.
Rect surroundings_of(const Box& box, Size picture) {
    const double wanted = std::max(2.2 * std::max(box.width, box.height), 1.0);
    const Size size{static_cast<int>(std::min<double>(wanted, picture.width)),
                    static_cast<int>(std::min<double>(wanted, picture.height))};
    const auto start = [](double centre, int side, int length) {
        return static_cast<int>(std::clamp(centre - side / 2.0, 0.0, 1.0 * (length - side)));
    };
    return {start(box.centre().x, size.width, picture.width),
            start(box.centre().y, size.height, picture.height), size.width, size.height};
}

}  // namespace

std::vector<View> glances_at(const Family& family, Size picture) {
    constexpr int least_side = 320;
    const Rect usual = family.place(picture, 0).content;
    const int side = std::max(std::max(usual.width, usual.height) / 4, least_side);
    std::vector<View> views;
    for (int turn = 1; turn < quarter_turns; ++turn)
        views.push_back(view_for(Purpose::glance, family, {0, 0, picture.width, picture.height}, side, turn));
    return views;
}

std::vector<View> closer_looks_at(const Family& family, Size picture, std::vector<Find> finds) {
    // One look of the first size costs as much as four of the second.
    constexpr int fine_side = 128, coarse_side = 64;
    constexpr int most_places = 6;
    std::vector<View> views;
    sort_best_first(finds);
    std::vector<Box> taken;
    int glimpsed = 0;
    int weak = 0;
    for (const Find& find : finds) {
        if (!claim(taken, find.detection.box)) continue;
        const Rect region = surroundings_of(find.detection.box, picture);
        if (find.purpose == Purpose::glance) {
            if (++glimpsed <= most_places)
                views.push_back(view_for(Purpose::closer_look, family, region, fine_side, find.turn));
        } else if (family.traits.finds_faces && find.detection.score < sure_score && ++weak <= most_places) {
            // The upright look makes the comparison fair, since enlarging alone raises a score.
            for (int turn = 0; turn < quarter_turns; ++turn)
                views.push_back(view_for(Purpose::closer_look, family, region, coarse_side, turn));
        }
    }
    return views;
}

int way_up(std::vector<Find> finds) {
    sort_best_first(finds);
    std::array<double, quarter_turns> votes{};
    std::vector<Box> taken;
    for (const Find& find : finds)
        if (find.detection.score > sure_score && claim(taken, find.detection.box))
            votes.at(find.turn) += find.detection.score - sure_score;
    return static_cast<int>(std::ranges::max_element(votes) - votes.begin());
}

}  // namespace framelane::neural
