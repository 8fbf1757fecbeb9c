#include "gui/choices.hpp"

#include <map>

#include "pipeline/chain/chain_traits.hpp"
#include "pipeline/chain/preset.hpp"

namespace framelane::gui {
namespace {

constexpr std::array<Subject, 4> to_hide{{{"Faces", "hide-faces"},
                                          {"Whole people", "hide-people"},
                                          {"Number plates", "hide-plates"},
                                          {"Faces and plates", "hide-faces-and-plates"}}};
constexpr std::array<Subject, 4> to_count{{{"People and vehicles", "traffic"},
                                           {"People", "traffic", "person"},
                                           {"Vehicles", "traffic", "bicycle motorcycle car bus truck"},
                                           {"Walkers, with no download", "count"}}};

bool is_finder(const StageSettings& stage) {
    return stage.type->detects || stage.type->tracks;
}

void scale(StageSettings& stage, std::string_view param, double factor) {
    stage.set(param, std::round(100 * factor * std::get<double>(stage.value_of(param))) / 100);
}

const Chain& chain_for(const Choice& choice) {
    static std::map<std::pair<const Subject*, Caution>, Chain> chains;
    Chain& chain = chains[{choice.subject, choice.caution}];
    if (!chain.empty()) return chain;
    chain = load_preset(find_preset(choice.subject->preset));
    if (choice.subject->classes != nullptr)
        chain.front().set("classes", std::string(choice.subject->classes));
    if (choice.caution == Caution::usual) return chain;
    const bool is_less = choice.caution == Caution::less;
    for (StageSettings& stage : chain) {
        if (stage.type->detects) scale(stage, "threshold", is_less ? 2.2 : 0.7);
        if (stage.type->tracks) scale(stage, "start_score", is_less ? 1.75 : 0.65);
    }
    return chain;
}

Chain finders_of(Chain chain) {
    std::erase_if(chain, std::not_fn(is_finder));
    return chain;
}

}  // namespace

std::span<const Subject> subjects_for(const Chain& chain) {
    if (ChainTraits(chain).hides()) return to_hide;
    const auto counts = [](const StageSettings& stage) { return stage.enabled && stage.type->emits_events; };
    return std::ranges::any_of(chain, counts) ? to_count : std::span<const Subject>();
}

std::optional<Choice> choice_in(const Chain& chain) {
    const Chain finders = finders_of(chain);
    for (const Subject& subject : subjects_for(chain))
        for (const Caution caution : {Caution::usual, Caution::less, Caution::more})
            if (finders_of(chain_for({&subject, caution})) == finders) return Choice{&subject, caution};
    return std::nullopt;
}

void choose(Chain& chain, const Choice& choice) {
    const std::optional<Choice> former = choice_in(chain);
    const Chain& model = chain_for(choice);
    const auto needs_them = [](const StageSettings& stage) {
        return is_finder(stage) || stage.type->reads_detections;
    };
    Chain changed(chain.begin(), std::ranges::find_if(chain, needs_them));
    const size_t first = changed.size();
    std::ranges::copy(finders_of(model), std::back_inserter(changed));
    for (StageSettings stage : std::span(chain).subspan(first)) {
        if (is_finder(stage)) continue;
        if (stage.type == model.back().type && stage.type->hiding &&
            (!former || former->subject != choice.subject))
            for (const char* param : {"classes", "shape", "padding"})
                stage.set(param, model.back().value_of(param));
        changed.push_back(std::move(stage));
    }
    assign_ids(changed);
    chain = std::move(changed);
}

}  // namespace framelane::gui
