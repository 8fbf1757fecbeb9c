// Which fields of a video belong to one frame of the film that it was made from.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "kernels/ops/fields.hpp"

namespace framelane {

struct FilmFrame {
    int64_t field = 0;  ///< The first of its two, counted from the video's first.
    double time = 0;
    bool is_combed = false;  ///< No other pair is better, as in a part that was shot as video.
};

/// 3:2 pulldown shows film frames for two and three fields in turn, so every fifth field is a repeat. This
/// follows that cadence by the Viterbi algorithm. It holds where nothing moves, and breaks where the fields
/// say so.
class PulldownFinder {
public:
    struct Field {
        std::vector<FieldScore> blocks;
        double time = 0, duration = 0;
        /// Its coded frame is known to be one of the film.
        bool is_whole = false;
    };

    void add(Field field);
    /// No field follows.
    void finish();
    /// The next of those that are settled.
    std::optional<FilmFrame> take();

private:
    /// Two fields of one frame, and then three of the next.
    static constexpr int phases = 5;
    static constexpr size_t neighbours = 2, delay = 15;

    struct Path {
        double cost = 0;
        uint64_t steps = 0;  ///< Four bits for each field, the latest lowest: its phase, and `begins`.
    };
    static constexpr uint64_t begins = 8;

    /// Both costs are below 0 where the fields speak for it.
    struct Weighed {
        int64_t number;
        double time, duration;
        double to_weave, to_repeat;
        int most_combed;
        bool is_whole;
        int phase = 0;
    };

    void weigh_next();
    void advance(const Weighed& field);
    void settle_oldest();
    void end_run();

    std::deque<Field> scored_;  // From `neighbours` before the next to be weighed.
    int64_t added_ = 0, weighed_ = 0;
    std::array<Path, phases> paths_{};
    std::deque<Weighed> unsettled_;
    std::vector<Weighed> run_;
    std::deque<FilmFrame> ready_;
    std::optional<double> last_time_;
    double lead_ = 0;
};

}  // namespace framelane
