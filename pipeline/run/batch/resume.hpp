// Which outputs of an earlier run can stay.
#pragma once

#include "pipeline/run/batch/plan.hpp"

namespace framelane::batch {

/// Takes the outputs that are complete out of each entry, and lets the others be replaced. One that was made
/// from another input or chain is made again with `Resume::refresh`, and is otherwise warned of. If it may
/// hide less than the run now does, its entry fails.
void leave_out_complete_outputs(Plan& plan, Resume resume);

}  // namespace framelane::batch
