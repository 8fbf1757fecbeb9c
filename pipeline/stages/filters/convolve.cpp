#include <numeric>

#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Convolve {
    static constexpr StageInfo info{
        .name = "convolve",
        .group = "Filters",
        .help = "Applies your own taps along rows and columns, unmirrored, as OpenCV's sepFilter2D does.",
        .prepares_picture = true,
        .synonyms = "kernel fir"};

    std::vector<double> row{1, 2, 1}, column{1, 2, 1};
    bool normalize = true, absolute = false;
    int offset = 0;
    Border border = Border::reflect;

    static void declare(Params<Convolve>& params) {
        params.add(
            &Convolve::row,
            {.name = "row", .help = "Up to 511 taps, from left to right.", .limits = {-100000, 100000}});
        params.add(
            &Convolve::column,
            {.name = "column", .help = "Up to 511 taps, from top to bottom.", .limits = {-100000, 100000}});
        params.add(&Convolve::normalize,
                   {.name = "normalize", .help = "Divides each list by its sum, unless that is 0."});
        params.add(&Convolve::absolute,
                   {.name = "absolute", .help = "Shows negative results as positive ones."});
        params.add(&Convolve::offset,
                   {.name = "offset", .help = "Added last; 128 shows both signs.", .limits = {-255, 255}});
        params.add(&Convolve::border, border_param());
    }

    void prepare() {
        filter_ = SeparableFilter::make(scaled(row), scaled(column));
        filter_.scaling.offset = offset;
        filter_.scaling.absolute = absolute;
    }

    void run(Step& step) const { step.replace(filtered(step.backend(), step.picture(), filter_, border)); }

private:
    std::vector<double> scaled(std::vector<double> taps) const {
        const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
        if (normalize && std::abs(sum) > 1e-9)
            for (double& tap : taps) tap /= sum;
        return taps;
    }

    SeparableFilter filter_;
};

template const StageType& type_of<Convolve>();

}  // namespace framelane::stages
