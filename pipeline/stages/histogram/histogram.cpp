#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Histogram {
    static constexpr StageInfo info{
        .name = "histogram",
        .group = "Histogram",
        .help = "Counts the pixels at each level.",
        .reports = "`luma`, and for a colour picture `red`, `green` and `blue`: 256 counts each",
        .only_measures = true};

    static void run(Step& step) {
        count(step, step.luma(), {"luma"});
        if (!step.is_gray()) count(step, step.picture(), {"red", "green", "blue"});
    }

private:
    static void count(Step& step, ConstPixels picture, const std::vector<std::string_view>& names) {
        step.then([names, counts = histogram_of(step.backend(), picture, Memory::host)](HostStep& done) {
            for (size_t i = 0; i < names.size(); ++i) {
                const auto own = counts.subspan(i * levels, levels);
                done.report(names[i], std::vector<int64_t>(own.begin(), own.end()));
            }
        });
    }
};

template const StageType& type_of<Histogram>();

}  // namespace framelane::stages
