// From the inputs that the user named to what is to be done with each.
#pragma once

#include "pipeline/run/headless/run_settings.hpp"
#include "pipeline/settings/run_spec.hpp"

namespace framelane::batch {

enum class Resume : uint8_t {
    no,
    yes,      ///< Leaves out the outputs that are complete.
    refresh,  ///< The same, but for those that came from another input, chain or options.
};

struct Choices {
    Resume resume = Resume::no;
    bool applies_own_edits = true;  ///< Those that the viewer has saved for each input.
    bool hands_on_frames = false;   ///< A caller gets the frames and their sound.
};

struct Entry {
    std::string input;
    OutputSettings output;
    std::optional<review::Edits> edits;
    /// No file, or one that stands in for a camera. It may never end.
    bool is_stream = false;
    /// An earlier run has written all that is asked for.
    bool is_complete = false;
    /// One of its complete outputs came from another input, chain or options.
    bool is_outdated = false;
    /// Why it cannot even start.
    std::exception_ptr failure;
    /// Returns the error's message, beginning with the input's name.
    std::string describe(const std::exception_ptr& error) const;
};

struct Plan {
    RunSettings common;  ///< With its placeholders still to be filled in.
    RunContext context;
    std::vector<Entry> entries;

    RunSettings settings_of(const Entry& entry) const;
    /// Also gets the models that the chain needs on it. Throws `Error`.
    std::unique_ptr<Backend> open_backend(const RunSpec& spec) const;
};

/// Does all that `process` checks and warns of before it starts. `context` has the log. Throws `Error`.
Plan plan(const RunSpec& spec, RunContext context, bool hands_on_frames = false);

/// Adds an entry for each input, and for each video and still in a folder. Throws `UsageError` if two outputs
/// are one file, or one is an input.
void add_entries(Plan& plan, std::span<const std::string> inputs, const Choices& choices = {});

}  // namespace framelane::batch
