#include "pipeline/chain/chain_traits.hpp"

#include <algorithm>

namespace framelane {

ChainTraits::ChainTraits(const Chain& chain) {
    for (size_t place = 0; place < chain.size(); ++place) {
        const StageSettings& stage = chain[place];
        if (!stage.enabled) continue;
        detects |= stage.type->detects;
        if (stage.type->deinterlacing && !deinterlacing)
            deinterlacing = stage.type->deinterlacing(stage.values);
        const StageType& info = *stage.type;
        if (info.reads_source && info.for_code == nullptr)
            changes_pixels = deinterlacing || hides();  // It undoes the rest.
        else
            changes_pixels |= !(info.detects || info.tracks || info.emits_events || info.only_measures);
        if (stage.type->tracks && !hides()) analysed_length = place + 1;
        if (!stage.type->hiding) continue;
        hidings.push_back(stage.type->hiding(stage.values));
        last_hiding = place;
    }
}

bool ChainTraits::hides(std::string_view label) const {
    return std::ranges::any_of(hidings, [&](const Hiding& hiding) { return hiding.classes.admits(label); });
}

bool ChainTraits::hides_motion() const {
    return std::ranges::any_of(hidings, &Hiding::motion);
}

int ChainTraits::hold() const {
    return hides() ? std::ranges::max(hidings, {}, &Hiding::hold).hold : 0;
}

}  // namespace framelane
