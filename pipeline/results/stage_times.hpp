#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "pipeline/frame.hpp"

namespace framelane::results {

/// The median time of each stage, to within 1%, in memory that does not grow with the number of frames.
class StageTimes {
public:
    void add(std::span<const StageTime> times) {
        for (const auto& [id, milliseconds] : times) {
            auto stage = std::ranges::find(stages_, id, &Counts::id);
            if (stage == stages_.end()) stage = stages_.insert(stage, {id});
            ++stage->by_step[std::lround(std::log(std::max(milliseconds, 1e-5)) * steps_per_e)];
            ++stage->total;
        }
    }

    std::vector<StageTime> medians() const {
        std::vector<StageTime> result;
        for (const Counts& stage : stages_) {
            auto step = stage.by_step.begin();
            for (int64_t seen = step->second; 2 * seen < stage.total; seen += step->second) ++step;
            result.push_back({stage.id, std::exp(static_cast<double>(step->first) / steps_per_e)});
        }
        return result;
    }

private:
    static constexpr double steps_per_e = 64;

    struct Counts {
        std::string id;
        std::map<long, int64_t> by_step;
        int64_t total = 0;
    };

    std::vector<Counts> stages_;
};

}  // namespace framelane::results
