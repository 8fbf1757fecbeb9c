#include "pipeline/settings/run_spec.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/base/value_forms.hpp"

namespace framelane {
namespace {

std::string rebased_input(const std::string& name, const std::filesystem::path& folder) {
    // A mistyped address is still masked only as long as it is left as it is.
    return name.starts_with("camera:") || masked_url(name) != name ? name : forms::rebased(name, folder);
}

}  // namespace

void RunSpec::declare(Options<RunSpec>& options) {
    options.add(
        &RunSpec::inputs, forms::file(),
        {.name = "input",
         .help = "A folder, video, still, sequence (frames/%06d.jpg), camera:N, URL, or - for standard input",
         .mask = masked_url,
         .rebase = rebased_input});

    options.include(&RunSpec::chain);
    options.begin_group("Chain", frontend::view | frontend::reader);
    options.add(&RunSpec::edits, forms::file(),
                {.name = "edits",
                 .placeholder = "FILE.toml",
                 .help = "Applies a reviewer's corrections, keeps included"});
    options.add_flag(&RunSpec::no_edits,
                     {.name = "no_edits",
                      .help = "Leaves out the edits beside the input, which otherwise hide and mute",
                      .frontends = frontend::reader});
    options.add_flag(&RunSpec::offline, {.name = "offline",
                                         .help = "Downloads nothing",
                                         .frontends = frontend::view | frontend::serve | frontend::fetch |
                                                      frontend::reader | frontend::chain});

    options.include(&RunSpec::input);
    options.include(&RunSpec::output);
    options.begin_group("Output", frontend::fetch | frontend::serve);
    options.add_flag(&RunSpec::quiet, {.name = "quiet", .help = "Only warnings and errors", .letter = 'q'});
    options.include(&RunSpec::hardware);

    options.begin_group("Many inputs, with {name}, {folder} or {number} in the outputs' names", 0);
    options.add(&RunSpec::jobs, forms::integer(0, 1024),
                {.name = "jobs",
                 .placeholder = "N",
                 .help = "How many at once; live ones all run (default: enough to fill the GPUs)",
                 .letter = 'j'});
    options.add_flag(&RunSpec::resume,
                     {.name = "resume", .help = "Writes only the outputs that are missing or incomplete"});
    options.add_flag(
        &RunSpec::refresh,
        {.name = "refresh", .help = "As --resume, and also those that came from another input or chain"});
    options.add_flag(&RunSpec::dry_run,
                     {.name = "dry_run", .help = "Only lists the inputs and their outputs, as JSON Lines"});
}

bool RunSpec::operator==(const RunSpec& other) const {
    return run_options().are_equal(*this, other);
}

const RunOption& find_run_option(std::string_view name) {
    std::vector<std::string_view> names;
    for (const RunOption& option : run_options()) {
        if (option.name == name) return option;
        names.push_back(option.name);
    }
    throw UsageError(unknown_name("key", name, names));
}

}  // namespace framelane
