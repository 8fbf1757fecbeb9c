#include "pipeline/stages/define.hpp"

namespace framelane::stages {

struct Source {
    static constexpr StageInfo info{.name = "source",
                                    .group = "Picture",
                                    .help = "Brings the original picture back, and keeps the results so far.",
                                    .reads_source = true};

    static void run(Step& step) { step.restore_source(); }
};

template const StageType& type_of<Source>();

}  // namespace framelane::stages
