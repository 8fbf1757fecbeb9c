#include "pipeline/run/headless/run_settings.hpp"

#include "kernels/error.hpp"

namespace framelane {

OutputFiles claim_outputs(const RunSettings& settings, const RunContext& context, const Log& log) {
    InputFiles inputs(context.other_inputs);
    inputs.add_input(settings.input, *context.sequences);
    inputs.add_chain(settings.chain);
    return claim_outputs(settings.output, std::move(inputs), context.sequences, log);
}

OutputFiles claim_outputs(const OutputSettings& output, InputFiles inputs,
                          std::shared_ptr<SequenceIndex> sequences, const Log& log) {
    OutputFiles files(output.overwrite, std::move(inputs), std::move(sequences));
    if (output.carries_on) files.carry_on(log);
    for (const SinkSettings& sink : output.sinks) sink_type_for(sink);
    const std::vector<std::filesystem::path> paths = output.paths();
    if (std::ranges::count(paths, "-") > 1) throw UsageError("only one output can go to standard output");
    for (const std::filesystem::path& path : paths) files.claim(path, output.is_sequence(path));
    return files;
}

}  // namespace framelane
