#include "pipeline/chain/chain_spec.hpp"

#include "kernels/error.hpp"
#include "pipeline/base/value_forms.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane {
namespace {

constexpr const char* usual_preset = "people";

std::string rebased_preset(const std::string& name, const std::filesystem::path& folder) {
    return std::ranges::count(built_in_presets(), name) > 0 || !(names_a_path(name) || exists(folder / name))
               ? name
               : (folder / name).string();
}

}  // namespace

void ChainSpec::declare(Options<ChainSpec>& options) {
    constexpr unsigned all = frontend::view | frontend::reader | frontend::chain;
    options.begin_group("Chain", all);
    options.add(&ChainSpec::pipeline, forms::text(),
                {.name = "pipeline",
                 .placeholder = "CHAIN",
                 .help = "Stages, such as gray,gaussian=sigma=2,hog=threshold=0.3:min_height=60",
                 .letter = 'p',
                 .rebase = rebased_chain,
                 .frontends = frontend::view});
    options.add(&ChainSpec::preset, forms::file(),
                {.name = "preset",
                 .placeholder = "NAME|FILE.toml",
                 .help = "A built-in or saved chain (default: people)",
                 .excludes = "pipeline",
                 .rebase = rebased_preset,
                 .default_text = usual_preset,
                 .frontends = frontend::view | frontend::reader});
    options.add(&ChainSpec::prepend, forms::text(),
                {.name = "prepend",
                 .placeholder = "CHAIN",
                 .help = "Stages to run before those of the preset",
                 .rebase = rebased_chain});
    options.add(&ChainSpec::append, forms::text(),
                {.name = "append",
                 .placeholder = "CHAIN",
                 .help = "Stages to run after them",
                 .rebase = rebased_chain});
    options.add(&ChainSpec::overrides,
                ValueForm<std::string>{OptionType::table, std::identity{}, std::identity{}},
                {.name = "set",
                 .placeholder = "STAGE.PARAM=VALUE",
                 .help = "Overrides one parameter",
                 .rebase = rebased_override});
    options.add_flag(&ChainSpec::watch,
                     {.name = "watch",
                      .help = "Applies the preset file, or a kernel's, whenever it is saved",
                      .frontends = frontend::view | frontend::reader});
    options.add_flag(&ChainSpec::allows_code, {.name = "allow_code",
                                               .help = "Runs the kernels that a preset, job or site names",
                                               .frontends = all | frontend::serve});
}

std::filesystem::path ChainSpec::preset_file() const {
    return pipeline || (starts_empty && !preset) ? "" : find_preset(preset.value_or(usual_preset));
}

Chain ChainSpec::make() const {
    Chain chain;
    if (const std::filesystem::path file = preset_file(); !file.empty()) {
        chain = load_preset(file);
        if (!allows_code) refuse_code(chain, file);
    } else if (pipeline) {
        chain = parse_chain(*pipeline);
    }
    // The preset's stages have their ids already, so `set` reaches the same ones with or without further
    // stages.
    if (!prepend.empty()) std::ranges::move(parse_stages(prepend), std::inserter(chain, chain.begin()));
    if (!append.empty()) std::ranges::move(parse_stages(append), std::back_inserter(chain));
    assign_ids(chain);
    for (const std::string& assignment : overrides) apply_override(chain, assignment);
    if (!job.empty() && !allows_code) refuse_code(chain, job);
    if (watch && !preset && code_files(chain).empty())
        throw UsageError("--watch requires --preset, or a kernel with a file of yours");
    return chain;
}

}  // namespace framelane
