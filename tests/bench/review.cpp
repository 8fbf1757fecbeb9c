// The figures of a review.
//
//   review_bench misses VIDEO LABELS FPS   how many uncovered stretches the stops lead to
//   review_bench stops PRESET VIDEO...     how many stops a minute those videos give
//   review_bench hour FOLDER               seeks and edits in an hour, which it makes in that folder
#include <fmt/format.h>

#include <fstream>
#include <random>

#include "kernels/devices.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/labels/box_file.hpp"
#include "pipeline/review/corrections.hpp"
#include "pipeline/review/gallery.hpp"
#include "pipeline/review/stops.hpp"
#include "pipeline/run/headless/placeholders.hpp"
#include "pipeline/run/playback/player.hpp"
#include "tests/support/misses.hpp"

namespace framelane::test {
namespace {

void measure_misses(const std::string& video, const std::string& labels, double frame_rate) {
    const auto backend = open_cpu_backend(0);
    const labels::BoxFile file = labels::read_box_file(labels);
    const Truth truth(file.frames.begin(), file.frames.end());
    MissScore all;
    for (unsigned seed = 1; seed <= 20; ++seed) {
        const MissScore one = score_misses(*backend, video, truth, frame_rate, seed);
        all = {all.stretches + one.stretches, all.found + one.found, all.stops + one.stops};
    }
    fmt::print("{} of {} stretches found ({:.1f}%), with {:.2f} stops for each\n", all.found, all.stretches,
               100.0 * all.found / all.stretches, 1.0 * all.stops / all.stretches);
}

void count_stops(const std::string& preset, std::span<const std::string> videos) {
    const auto backend = open_cpu_backend(0);
    const Chain chain = load_preset(find_preset(preset));
    double minutes = 0;
    int64_t count = 0;
    for (const std::string& video : videos) {
        const review::Review review({}, analysis_of(*backend, {.name = video}, chain_for(chain, video, "")));
        const review::FrameFacts last = review.analysis->facts(review.analysis->frames().value().last);
        const std::vector<review::Stop> stops = review::find_stops(review, chain);
        fmt::print("{}: {} stops in {:.1f} s\n", video, stops.size(), last.time + last.duration);
        for (const review::Stop& stop : stops)
            for (const review::Doubt& doubt : stop.doubts) {
                const Box box = doubt.box.value_or(Box{});
                fmt::print("  stop {}, frame {}, box {:.0f} {:.0f} {:.0f} {:.0f}, risk {:.2f}: {}\n",
                           &stop - stops.data() + 1, doubt.frame, box.x, box.y, box.width, box.height,
                           doubt.risk, doubt.text());
            }
        minutes += (last.time + last.duration) / 60;
        count += std::ssize(stops);
    }
    fmt::print("{} stops, which is {:.1f} a minute\n", count, static_cast<double>(count) / minutes);
}

double milliseconds_for(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void print_times(std::string_view name, std::vector<double> times) {
    std::ranges::sort(times);
    fmt::print("{:32} median {:6.1f} ms, at worst {:6.1f}\n", name, times[times.size() / 2], times.back());
}

double time_until_shown(const Player& player, const std::function<void()>& command) {
    return milliseconds_for([&] {
        command();
        while (player.status().busy) std::this_thread::sleep_for(std::chrono::microseconds(200));
    });
}

void measure_hour(const std::filesystem::path& folder) {
    constexpr int frames = 108'000;
    const InputSettings input{.name = folder / "hour.mp4"};
    create_directories(folder);
    if (!std::filesystem::exists(input.name))
        shell(Scratch(),
              "ffmpeg -f lavfi -i color=gray:640x360:30:d=10,drawgrid=w=40:h=40 -g 30 a.mp4 && "
              "ffmpeg -stream_loop 359 -i a.mp4 -c copy '" +
                  input.name + "'");
    std::ofstream(folder / "hour.txt") << detections_text(walkers({640, 360}, frames, 1100, 1000));
    Chain chain =
        parse_chain("import=file=" + (folder / "hour.txt").string() + ",track=patience=0,count,redact");

    const auto backend = open_cpu_backend(0);
    std::shared_ptr<review::Analysis> analysis;
    for (const char* name : {"analysing, or loading", "loading again"})
        print_times(name, {milliseconds_for([&] { analysis = analysis_of(*backend, input, chain); })});
    auto review = std::make_shared<const review::Review>(review::Edits{}, analysis);
    fmt::print("{} tracks\n", review->track_index.tracks.size());

    Player bare(input, {}, {.paused = true}, *backend, {}, [] {});
    Player player(input, {chain, review}, {.paused = true}, *backend, {}, [] {});
    for (Player* one : {&bare, &player}) time_until_shown(*one, [&] { one->seek({.index = frames}); });

    std::mt19937 random(1);
    std::map<std::string, std::vector<double>> times;
    const auto time_edit = [&](const std::string& name, const std::function<void(review::Edits&)>& change) {
        times[name].push_back(time_until_shown(player, [&] {
            review::Edits edits = review->edits;
            change(edits);
            review = std::make_shared<const review::Review>(edits, analysis);
            review::find_stops(*review, chain);
            player.set_chain({chain, review});
        }));
    };
    for (int round = 0; round < 40; ++round) {
        const int64_t frame = std::uniform_int_distribution(1000, frames - 1000)(random);
        const double decoding = time_until_shown(bare, [&] { bare.seek({.index = frame}); });
        times["a seek, less its decoding"].push_back(
            time_until_shown(player, [&] { player.seek({.index = frame}); }) - decoding);
        const auto person = [&]() -> const review::Person& {
            return *review->identities.person_of(*analysis->frame(frame).detections.at(0).track, frame);
        };
        const Log quiet;  // Some people cannot be told apart just there.
        time_edit("keeping somebody", [&](auto& edits) {
            quiet.warn_if_fails([&] { review::keep_visible(edits, *review, person(), frame); });
        });
        time_edit("keeping 20 in the gallery", [&](auto& edits) {
            std::vector<review::Card> cards = review::cards_of(*review, ChainTraits(chain));
            review::sort_cards(cards, review::CardOrder::likeness,
                               review::card_of(person(), *review).portraits);
            review::judge(edits, *review, std::span(cards).subspan(size_t{20} * round, 20),
                          review::Verdict::keep);
        });
        time_edit("drawing a box",
                  [&](auto& edits) { edits.hides.push_back({{{frame, {10, 10, 50, 50}}}}); });
        time_edit("splitting a track", [&](auto& edits) {
            quiet.warn_if_fails([&] { review::split_track(edits, *review, person(), frame); });
        });
        time_edit("moving the line", [&](auto& /*edits*/) {
            for (const auto& [name, value] :
                 {std::pair{"x1", 100.0 + round}, {"x2", 100.0 + round}, {"y2", 360.0}})
                chain[2].set(name, value);
        });
        times["then the whole hour's totals"].push_back(milliseconds_for([&] {
            while (!player.status().totals) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }));
    }
    for (const auto& [name, all] : times) print_times(name, all);
}

}  // namespace
}  // namespace framelane::test

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 4 && words[0] == "misses")
        framelane::test::measure_misses(words[1], words[2], std::stod(words[3]));
    else if (words.size() >= 3 && words[0] == "stops")
        framelane::test::count_stops(words[1], std::span(words).subspan(2));
    else if (words.size() == 2 && words[0] == "hour")
        framelane::test::measure_hour(std::filesystem::absolute(words[1]));
    else
        throw std::invalid_argument(
            "give 'misses VIDEO LABELS FPS', 'stops PRESET VIDEO...' or 'hour FOLDER'");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
