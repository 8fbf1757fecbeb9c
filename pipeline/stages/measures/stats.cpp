#include <array>
#include <cstdlib>

#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Stats {
    static constexpr StageInfo info{.name = "stats",
                                    .group = "Measures",
                                    .help = "Measures luma.",
                                    .reports =
                                        "`mean`, `stddev`, `min`, `max`; `min_at` and `max_at` as `[x, y]` "
                                        "of the first such pixel; on request "
                                        "`rows`, `columns` and `color_mean`",
                                    .only_measures = true};

    bool profiles = false, color = false;

    static void declare(Params<Stats>& params) {
        params.add(&Stats::profiles,
                   {.name = "profiles", .help = "Also reports the mean of each row and column."});
        params.add(&Stats::color,
                   {.name = "color", .help = "Also reports the means of red, green and blue."});
    }

    void run(Step& step) const {
        measure_luma(step);
        if (profiles) measure_profiles(step);
        if (color) measure_color(step);
    }

private:
    template <class Sums>
    static std::vector<double> means(const Sums& sums, int64_t count) {
        std::vector<double> result;
        result.reserve(sums.size());
        for (const auto sum : sums) result.push_back(static_cast<double>(sum) / static_cast<double>(count));
        return result;
    }

    static void measure_luma(Step& step) {
        const auto result = statistics_of(step.backend(), step.luma());
        // A mosaic has no place in the source, so its own pixels are reported.
        step.then([result, width = step.size().width,
                   map = step.has_mapping() ? step.mapping() : Mapping{}](HostStep& done) {
            const Statistics& totals = result[0];
            const double mean = static_cast<double>(totals.sum) / totals.count;
            const auto place = [&](int index) {
                const auto [row, column] = std::div(index, width);
                const Box centre = map.to_source({column + 0.5, row + 0.5, 0, 0});
                return std::vector{static_cast<int64_t>(centre.x), static_cast<int64_t>(centre.y)};
            };
            done.report("mean", mean);
            done.report("stddev",
                        std::sqrt(std::max(
                            static_cast<double>(totals.square_sum) / totals.count - mean * mean, 0.0)));
            done.report("min", int64_t{totals.min.key});
            done.report("max", int64_t{totals.max.key});
            done.report("min_at", place(totals.min.index));
            done.report("max_at", place(totals.max.index));
        });
    }

    static void measure_profiles(Step& step) {
        const Size size = step.size();
        const auto rows = step.backend().array<uint32_t>(size.height, Memory::host);
        const auto columns = step.backend().array<uint32_t>(size.width, Memory::host);
        step.backend().profiles(step.luma(), rows.data(), columns.data());
        step.then([=](HostStep& done) {
            done.report("rows", means(rows, size.width));
            done.report("columns", means(columns, size.height));
        });
    }

    static void measure_color(Step& step) {
        const auto result = step.backend().array<ChannelSums>(1, Memory::host);
        step.backend().channel_sums(step.picture(), result.data());
        step.then([result, next = step.is_gray() ? 0 : 1, area = step.size().area()](HostStep& done) {
            const auto& sums = result[0].at;
            done.report("color_mean", means(std::array{sums[0], sums[next], sums[2 * next]}, area));
        });
    }
};

template const StageType& type_of<Stats>();

}  // namespace framelane::stages
