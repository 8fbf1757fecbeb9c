// From the inputs that the user named to what is to be done with each.
#pragma once

#include "pipeline/headless_run.hpp"

namespace framelane::batch {

struct Task {
    std::string input;
    OutputSettings output;
    /// No file, or one that stands in for a camera. It may never end.
    bool is_stream = false;
    /// An earlier run has written all that is asked for.
    bool is_complete = false;
    /// Why it cannot even start.
    std::exception_ptr failure;

    RunSettings settings(RunSettings common) const;
    /// Its message, beginning with the input's name.
    std::string describe(const std::exception_ptr& error) const;
};

/// A task for each input, and for each video and still in a folder. With `resume`, a task has only those
/// outputs that are missing or incomplete. Throws `UsageError` if two outputs have one name, or one is an
/// input.
std::vector<Task> plan(const RunSettings& common, std::span<const std::string> inputs, bool resume);

}  // namespace framelane::batch
