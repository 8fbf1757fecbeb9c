#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Integral {
    static constexpr StageInfo info{
        .name = "integral",
        .group = "Integral",
        .help = "Sums luma and its squares, over the picture and around each pixel.",
        .reports = "`sum`, `square_sum`"};

    enum class Show : uint8_t { picture, mean, deviation };
    Show show = Show::picture;
    int radius = 7;

    static void declare(Params<Integral>& params) {
        params.add(&Integral::show,
                   {.name = "show",
                    .help = "Leaves the picture, or makes it the local mean or standard deviation.",
                    .choices = {"picture", "mean", "deviation"}});
        params.add(&Integral::radius, {.name = "radius",
                                       .help = "Of the square around each pixel.",
                                       .unit = "px",
                                       .limits = {0, max_window_radius},
                                       .slider = {1, 50}});
    }

    void run(Step& step) const {
        // The totals are the tables' last entries, but a reduction finds them without writing the tables.
        const auto totals = statistics_of(step.backend(), step.luma());
        step.then([totals](HostStep& done) {
            done.report("sum", static_cast<int64_t>(totals[0].sum));
            done.report("square_sum", static_cast<int64_t>(totals[0].square_sum));
        });
        if (show == Show::mean)
            step.replace(window_means(step.backend(), step.luma(), radius, Border::reflect));
        if (show == Show::deviation) step.replace(window_deviations(step.backend(), step.luma(), radius));
    }
};

template const StageType& type_of<Integral>();

}  // namespace framelane::stages
