#include "pipeline/input/reader/pulldown.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

namespace framelane {
namespace {

constexpr double price_of_a_break = 3, plain_evidence = -1;

/// The logarithm of how much a field's score lies above the least of its rivals', against how much below.
/// Taken block by block, the detail and the noise that they share cancel out.
double evidence(const std::vector<FieldScore>& own, const std::vector<const std::vector<FieldScore>*>& rivals,
                int FieldScore::* score) {
    double above = 0, below = 0, shared = 0;
    for (size_t block = 0; block < own.size() && !rivals.empty(); ++block) {
        int least = INT_MAX;
        for (const auto* rival : rivals) least = std::min(least, (*rival)[block].*score);
        const int value = own[block].*score;
        (value > least ? above : below) += std::abs(value - least);
        shared += std::min(value, least);
    }
    const double doubt = 200 + shared / 20;
    return std::clamp(std::log((above + doubt) / (below + doubt)), -2.5, 6.0);
}

}  // namespace

void PulldownFinder::add(Field field) {
    scored_.push_back(std::move(field));
    if (++added_ - weighed_ > static_cast<int64_t>(neighbours)) weigh_next();
}

void PulldownFinder::finish() {
    while (weighed_ < added_) weigh_next();
    while (!unsettled_.empty()) settle_oldest();
    end_run();
}

std::optional<FilmFrame> PulldownFinder::take() {
    if (ready_.empty()) return std::nullopt;
    const FilmFrame frame = ready_.front();
    ready_.pop_front();
    return frame;
}

void PulldownFinder::weigh_next() {
    const int64_t number = weighed_++, oldest = added_ - std::ssize(scored_);
    const Field& field = scored_.at(number - oldest);
    // The first field has nothing to be woven with, and the first two have nothing to repeat.
    const auto against = [&](int reach, int64_t first_known, int FieldScore::* score) {
        std::vector<const std::vector<FieldScore>*> rivals;
        for (int64_t other = std::max(number - reach, first_known); other <= number + reach; ++other)
            if (other != number && other < added_ &&
                scored_.at(other - oldest).blocks.size() == field.blocks.size())
                rivals.push_back(&scored_.at(other - oldest).blocks);
        return number < first_known ? 0 : evidence(field.blocks, rivals, score);
    };
    advance(unsettled_.emplace_back(
        Weighed{number, field.time, field.duration, against(1, 1, &FieldScore::comb),
                against(neighbours, 2, &FieldScore::change),
                std::ranges::max(field.blocks, {}, &FieldScore::combed).combed, field.is_whole}));
    if (number - oldest == neighbours) scored_.pop_front();
    if (unsettled_.size() > delay) settle_oldest();
}

void PulldownFinder::advance(const Weighed& field) {
    const Path best = std::ranges::min(paths_, {}, &Path::cost);
    std::array<Path, phases> next{};
    for (int phase = 0; phase < phases; ++phase) {
        const bool is_first = phase == 0 || phase == 2;
        const Path& before = paths_.at((phase + phases - 1) % phases);
        const double going_on =
            before.cost + (is_first ? 0 : field.to_weave) + (phase == 4 ? field.to_repeat : 0);
        // Where nothing tells them apart, a video begins at the start of a cycle.
        const double breaking = field.number == 0 ? phase / 100.0 : best.cost + price_of_a_break;
        const bool breaks = field.number == 0 || breaking < going_on;
        next.at(phase) = {(breaks ? breaking : going_on) - best.cost,
                          (breaks ? best : before).steps << 4 | (breaks || is_first ? begins : 0) | phase};
    }
    if (field.is_whole) {
        const uint64_t step = field.number % 2 == 0 ? begins : 1;
        next.fill({price_of_a_break, best.steps << 4 | step});
        next.at(field.number % 2).cost = 0;
    }
    paths_ = next;
}

void PulldownFinder::settle_oldest() {
    const uint64_t step = std::ranges::min(paths_, {}, &Path::cost).steps >> 4 * (unsettled_.size() - 1);
    Weighed field = unsettled_.front();
    unsettled_.pop_front();
    field.phase = static_cast<int>(step % begins);
    if ((step & begins) != 0 || run_.size() == 3) end_run();
    run_.push_back(field);
}

void PulldownFinder::end_run() {
    const std::vector<Weighed> run = std::exchange(run_, {});
    // An edit leaves single fields behind, which make no whole frame.
    if (run.size() < 2) return;
    // Of three fields, the two that were coded together match best.
    const size_t first = run.size() == 3 && run[0].number % 2 == 1 ? 1 : 0;
    const Weighed &start = run.front(), &second = run[first + 1];

    // Fine patterns look combed too. So a pair is trusted if it is plainly the best, or has its repeat.
    constexpr int many_pixels = CompareFields::side * CompareFields::side / 8;
    const bool is_trusted = start.is_whole || second.to_weave < plain_evidence ||
                            (run.size() == 3 && run[2].to_repeat < plain_evidence);
    const bool is_combed = !is_trusted && second.most_combed > many_pixels;

    // The longer frames begin half a field early. Even steps are kept free of the rounding of timestamps.
    const double step = 2.5 * start.duration;
    double time = start.time + (start.phase == 2 ? start.duration / 2 : 0);
    if (!last_time_) lead_ = time - start.time;
    time -= lead_;
    if (last_time_ && std::abs(time - *last_time_ - step) < 0.002) time = *last_time_ + step;
    last_time_ = time;
    ready_.push_back({run[first].number, time, is_combed});
}

}  // namespace framelane
