// The few plain choices from which a chain that hides or counts follows. They are read from the chain itself,
// so there is nothing else to store.
#pragma once

#include <span>

#include "pipeline/chain/chain.hpp"

namespace framelane::gui {

/// What is hidden or counted.
struct Subject {
    const char* name;
    const char* preset;
    const char* classes = nullptr;  ///< Those that its detector keeps, if not the preset's.
};

enum class Caution : uint8_t { less, usual, more };

struct Choice {
    const Subject* subject;
    Caution caution = Caution::usual;
};

/// Those for a chain that hides, or else for one that counts. Any other chain has none.
std::span<const Subject> subjects_for(const Chain& chain);
/// Nothing if its detectors or its `track` have settings of their own.
std::optional<Choice> choice_in(const Chain& chain);
/// Replaces the detectors and `track`, and suits `redact` to the subject. All else stays.
void choose(Chain& chain, const Choice& choice);

}  // namespace framelane::gui
