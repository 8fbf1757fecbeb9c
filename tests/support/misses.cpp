#include "tests/support/misses.hpp"

#include <fmt/format.h>

#include <random>

#include "pipeline/review/stops.hpp"

namespace framelane::test {
namespace {

Truth thinned_out(Truth truth, double frame_rate, unsigned seed) {
    std::mt19937 random(seed);
    std::bernoulli_distribution starts_run(1 / (15 * frame_rate)), blinks(0.05);
    std::uniform_real_distribution<double> seconds(0.1, 5);
    std::map<int64_t, int64_t> missed_until;
    for (auto& [frame, boxes] : truth)
        std::erase_if(boxes, [&, now = frame](const Detection& box) {
            int64_t& until = missed_until[*box.track];
            if (now >= until && starts_run(random)) until = now + std::llround(seconds(random) * frame_rate);
            return now < until || blinks(random);
        });
    return truth;
}

/// With the padding and the hold that `redact` has by default.
bool is_bare(const Box& box, int64_t frame, const review::Analysis& analysis) {
    constexpr int hold = 3, samples = 8;
    std::vector<Box> covers;
    for (int64_t near = frame - hold; near <= frame + hold; ++near) {
        if (!analysis.covers(near)) continue;
        const review::AnalysedFrame analysed = analysis.frame(near);
        for (const auto* list : {&analysed.detections, &analysed.tentative})
            for (const Detection& detection : *list) covers.push_back(detection.box.grown(0.15));
    }
    int covered = 0;
    for (int y = 0; y < samples; ++y)
        for (int x = 0; x < samples; ++x) {
            const Point point{box.x + box.width * (x + 0.5) / samples,
                              box.y + box.height * (y + 0.5) / samples};
            covered +=
                std::ranges::any_of(covers, [&](const Box& cover) { return cover.contains(point); }) ? 1 : 0;
        }
    return 2 * covered < samples * samples;
}

}  // namespace

Truth walkers(Size picture, int64_t frames, int people, int frames_each) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> share(0, 1);
    const double height = picture.height / 5.0;
    const double width = height / 2.5;
    Truth truth;
    for (int64_t id = 1; id <= people; ++id) {
        const int64_t first = (id - 1) * frames / people;
        const int64_t length = std::llround(frames_each * (0.5 + share(random)));
        const double y = share(random) * (picture.height - height);
        const bool goes_right = share(random) < 0.5;
        for (int64_t frame = first; frame < std::min(first + length, frames); ++frame) {
            const double along = static_cast<double>(frame - first) / static_cast<double>(length);
            const double x =
                std::lerp(-0.7 * width, picture.width - 0.3 * width, goes_right ? along : 1 - along);
            truth[frame].push_back({intersection({x, y, width, height}, box_of(picture)), 1, "person", id});
        }
    }
    return truth;
}

std::string detections_text(const Truth& truth) {
    std::string text;
    for (const auto& [frame, detections] : truth)
        for (const Detection& one : detections)
            text += fmt::format("{},-1,{:.2f},{:.2f},{:.2f},{:.2f},1\n", frame + 1, one.box.x, one.box.y,
                                one.box.width, one.box.height);
    return text;
}

CacheIn::CacheIn(const Scratch& folder) : former_(environment_variable("XDG_CACHE_HOME")) {
    setenv("XDG_CACHE_HOME", (folder / "cache").c_str(), 1);
}

CacheIn::~CacheIn() {
    setenv("XDG_CACHE_HOME", former_.value_or("").c_str(), 1);
}

std::shared_ptr<review::Analysis> analysis_of(Backend& backend, const InputSettings& input,
                                              const Chain& chain) {
    auto analysis = std::make_shared<review::Analysis>();
    review::analyse(
        input, chain, review::Purpose::viewer, *analysis, backend, {}, {},
        [](const review::FrameFacts& /*frame*/, std::optional<double> /*length*/) { return true; });
    return analysis;
}

MissScore score_misses(Backend& backend, const std::filesystem::path& video, const Truth& truth,
                       double frame_rate, unsigned seed) {
    const Scratch folder;
    const CacheIn cache(folder);
    const auto boxes = folder.write("boxes.txt", detections_text(thinned_out(truth, frame_rate, seed)));
    const Chain chain = parse_chain("import=file=" + boxes.string() + ",track,redact");
    const review::Review review({}, analysis_of(backend, {.name = video}, chain));
    const std::vector<review::Stop> stops = review::find_stops(review, chain);

    std::map<int64_t, std::vector<review::Span>> stretches;
    for (const auto& [frame, people] : truth)
        for (const Detection& person : people) {
            if (!is_bare(person.box, frame, *review.analysis)) continue;
            std::vector<review::Span>& own = stretches[*person.track];
            if (own.empty() || own.back().last < frame - 1) own.push_back({frame, frame});
            own.back().last = frame;
        }
    MissScore score{.stops = static_cast<int>(stops.size())};
    const int64_t second = std::llround(frame_rate);
    for (const auto& [id, own] : stretches)
        for (const review::Span& stretch : own) {
            const review::Span near{stretch.first - second, stretch.last + second};
            ++score.stretches;
            const auto leads_there = [&](const review::Stop& stop) {
                return std::ranges::any_of(stop.doubts,
                                           [&](const auto& doubt) { return near.contains(doubt.frame); });
            };
            score.found += std::ranges::any_of(stops, leads_there) ? 1 : 0;
        }
    return score;
}

}  // namespace framelane::test
