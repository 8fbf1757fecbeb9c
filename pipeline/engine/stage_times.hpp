#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "pipeline/frame/frame.hpp"

namespace framelane::results {

/// Times in milliseconds, to within 1%, in memory that does not grow with their number.
class Durations {
public:
    void add(double milliseconds) {
        ++by_step_[std::lround(std::log(std::max(milliseconds, 1e-5)) * steps_per_e)];
        ++total_;
    }

    /// There is at least one.
    double quantile(double fraction) const {
        auto step = by_step_.begin();
        for (double seen = step->second; seen < fraction * total_; seen += step->second) ++step;
        return std::exp(static_cast<double>(step->first) / steps_per_e);
    }

private:
    static constexpr double steps_per_e = 64;

    std::map<long, double> by_step_;
    double total_ = 0;
};

class StageTimes {
public:
    void add(std::span<const StageTime> times) {
        for (const auto& [id, milliseconds] : times) {
            auto stage = std::ranges::find(stages_, id, &Entry::id);
            if (stage == stages_.end()) stage = stages_.insert(stage, {id});
            stage->durations.add(milliseconds);
        }
    }

    std::vector<StageTime> medians() const {
        std::vector<StageTime> result(stages_.size());
        std::ranges::transform(stages_, result.begin(), [](const Entry& stage) {
            return StageTime{stage.id, stage.durations.quantile(0.5)};
        });
        return result;
    }

private:
    struct Entry {
        std::string id;
        Durations durations;
    };

    std::vector<Entry> stages_;
};

}  // namespace framelane::results
