#include "pipeline/run/headless/run_settings.hpp"

#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/output/video/video_track.hpp"

namespace framelane {

InputSettings RunSettings::input_for_chain() const {
    InputSettings result = input;
    result.deinterlacing = ChainTraits(chain).deinterlacing;
    return result;
}

void check_hiding(const RunSettings& settings, const Chain& chain) {
    refuse_uncovering(chain);
    require_detector(chain, settings.edits && settings.edits->hides_anything());
    require_classes(chain);
    check_copying(settings, chain);
}

void check_copying(const RunSettings& settings, const Chain& chain) {
    if (std::ranges::none_of(settings.output.sinks, must_copy)) return;
    if (ChainTraits(chain).hides())
        throw UsageError(
            "--codec copy would record what the chain hides; leave it out, and the hidden picture is "
            "encoded");
    if (settings.input.start > 0)
        throw UsageError(
            "--codec copy would record the frames before --start, back to a key frame; leave one of them "
            "out");
}

bool can_copy_clips(const RunSettings& settings, const Chain& chain) {
    const auto asks_for_no_encoder = [](const SinkSettings& sink) {
        return sink.content == Content::clips && sink.get<VideoSettings>().codec.empty() &&
               !sink.get<PictureSettings>().overlay.value_or(false);
    };
    return std::ranges::any_of(settings.output.sinks, asks_for_no_encoder) && settings.input.start == 0 &&
           !ChainTraits(chain).changes_pixels;
}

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
