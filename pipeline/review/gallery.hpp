// Everybody of a review side by side, so that many can be judged at once.
#pragma once

#include "pipeline/review/review.hpp"

namespace framelane::review {

/// A person of a review, which outlives it.
struct Card {
    static constexpr size_t most_portraits = 4;

    const Person* person = nullptr;
    Portraits portraits;  ///< Spread over their time. A short part of a track may have none.
    double score = 0, area = 0;
};

Card card_of(const Person& person, const Review& review);
/// Of those whom the chain hides, or of all if it hides nothing, in the order in which they appear.
std::vector<Card> cards_of(const Review& review, const ChainTraits& traits);

enum class CardOrder : uint8_t { time, likeness, score, size };

/// The earliest, likest, weakest or largest come first. Likeness is to any of `examples`.
void sort_cards(std::vector<Card>& cards, CardOrder order, const Portraits& examples);

enum class Verdict : uint8_t { hide, keep, dismiss };

/// Uncovers only the parts of their tracks that their portraits show. Returns how many could not be told from
/// others, and so stay hidden.
int judge(Edits& edits, const Review& review, std::span<const Card> cards, Verdict verdict);

}  // namespace framelane::review
