#pragma once

#include "pipeline/run/batch/plan.hpp"

namespace framelane::batch {

/// Whether the entry goes on where an earlier run of a live input has ended. Throws `Error` for a missing
/// input.
bool carries_on(const Entry& entry, const RunSettings& common, Resume resume);

}  // namespace framelane::batch
