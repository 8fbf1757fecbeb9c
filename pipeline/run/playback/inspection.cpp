#include "pipeline/run/playback/inspection.hpp"

#include "pipeline/run/playback/hog_layers.hpp"

namespace framelane {
namespace {

std::vector<Array<uint32_t>> histograms_of(Backend& backend, Frame& frame) {
    std::vector histograms{histogram_of(backend, frame.luma(backend), Memory::host)};
    if (frame.is_gray()) return histograms;
    const Array<uint32_t> colors = histogram_of(backend, frame.picture(backend), Memory::host);
    for (size_t first = 0; first < colors.size(); first += levels)
        histograms.push_back({colors.subspan(first, levels), colors.owner});
    return histograms;
}

}  // namespace

ShownFrame inspect(Backend& backend, Frame frame, const Inspection& inspection) {
    const auto output = std::ranges::find(frame.stage_outputs, inspection.stage_id, &StageOutput::stage_id);
    const bool is_whole_chain = output == frame.stage_outputs.end();
    const size_t first = is_whole_chain ? 0 : output - frame.stage_outputs.begin();
    Frame view = frame.after_stages(is_whole_chain ? frame.stage_outputs.size()
                                                   : first + (inspection.input_instead ? 0 : 1));
    ShownFrame shown{std::move(frame), std::move(view)};

    if (inspection.with_histogram) shown.histograms = histograms_of(backend, shown.view);
    if (inspection.pyramid)
        shown.view.set_picture(pyramid_mosaic(backend, shown.view.picture(backend), *inspection.pyramid),
                               std::nullopt);
    shown.rgba = to_rgba(backend, shown.view.picture(backend));

    if (shown.view.mapping()) {
        if (Frame before = shown.frame.after_stages(first); inspection.with_before && before.mapping())
            shown.before = {to_rgba(backend, before.picture(backend)), *before.mapping()};
        if (const auto* hog = shown.view.attachments.find<HogDetails>();
            hog != nullptr && !hog->pyramid->levels.empty()) {
            if (inspection.hog == HogView::heat_map) shown.hog = heat_map(backend, *hog);
            if (inspection.hog == HogView::glyphs) shown.hog = glyphs(backend, *hog, inspection.glyph_level);
        }
    }
    backend.finish();
    return shown;
}

}  // namespace framelane
