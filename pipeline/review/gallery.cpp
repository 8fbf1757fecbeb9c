#include "pipeline/review/gallery.hpp"

#include <limits>

#include "kernels/error.hpp"
#include "pipeline/review/corrections.hpp"

namespace framelane::review {
namespace {

/// The first, the last, and others at even steps.
Portraits spread(const Portraits& all, size_t most) {
    if (all.size() <= most) return all;
    Portraits some(most);
    for (size_t i = 0; i < most; ++i) some[i] = all[i * (all.size() - 1) / (most - 1)];
    return some;
}

/// Each portrait counts, so a track that passes to somebody else comes later than one that does not.
double distance_to(const Portraits& examples, const Card& card) {
    if (card.portraits.empty() || examples.empty()) return std::numeric_limits<double>::infinity();
    double sum = 0;
    for (const auto& portrait : card.portraits) {
        int least = std::numeric_limits<int>::max();
        for (const auto& example : examples) least = std::min(least, unlikeness(*portrait, *example));
        sum += std::sqrt(least);
    }
    return sum / static_cast<double>(card.portraits.size());
}

void uncover(Edits& edits, const Review& review, const Card& card, Verdict verdict) {
    std::vector<int64_t> frames;
    frames.reserve(card.portraits.size());
    for (const auto& portrait : card.portraits) frames.push_back(portrait->frame);
    if (frames.empty()) frames.push_back(card.person->frames().first);
    std::optional<Span> done;
    for (const int64_t frame : frames) {
        if (done && done->contains(frame)) continue;
        done = unbroken_around(review, *card.person, frame);
        if (verdict == Verdict::keep)
            keep_visible(edits, review, *card.person, frame);
        else
            dismiss(edits, review, *card.person, frame);
    }
}

}  // namespace

Card card_of(const Person& person, const Review& review) {
    const Tracklet& main = person.main();
    const TrackIndex::Track& track = review.track_index.tracks.at(main.track);
    Portraits like_main;
    Portraits others;
    for (const Tracklet& tracklet : person.tracklets)
        for (const auto& portrait : review.analysis->portraits(tracklet.track))
            if (tracklet.frames.contains(portrait->frame))
                (tracklet.is_face == main.is_face ? like_main : others).push_back(portrait);
    Portraits& all = like_main.empty() ? others : like_main;
    std::ranges::stable_sort(all, {}, &Portrait::frame);
    return {&person, spread(all, Card::most_portraits), track.best_score, track.largest_area};
}

std::vector<Card> cards_of(const Review& review, const ChainTraits& traits) {
    const auto is_hidden = [&](const Tracklet& tracklet) { return traits.hides(tracklet.label); };
    std::vector<Card> cards;
    for (const Person& person : review.identities.people())
        if (!traits.hides() || std::ranges::any_of(person.tracklets, is_hidden))
            cards.push_back(card_of(person, review));
    return cards;
}

void sort_cards(std::vector<Card>& cards, CardOrder order, const Portraits& examples) {
    constexpr size_t most_examples = 48;
    const Portraits some = spread(examples, most_examples);
    const auto key_of = [&](const Card& card) -> double {
        switch (order) {
            case CardOrder::likeness: return distance_to(some, card);
            case CardOrder::score: return card.score;
            case CardOrder::size: return -card.area;
            case CardOrder::time: break;
        }
        return 0;
    };
    // People lie in one array in the order in which they appear, so their addresses settle ties.
    std::map<std::pair<double, const Person*>, Card> sorted;
    for (Card& card : cards) {
        const std::pair key(key_of(card), card.person);
        sorted.emplace(key, std::move(card));
    }
    cards.clear();
    for (auto& [key, card] : sorted) cards.push_back(std::move(card));
}

int judge(Edits& edits, const Review& review, std::span<const Card> cards, Verdict verdict) {
    std::vector<const Person*> people;
    people.reserve(cards.size());
    for (const Card& card : cards) people.push_back(card.person);
    hide_again(edits, review, people);
    if (verdict == Verdict::hide) return 0;
    int unclear = 0;
    for (const Card& card : cards) {
        try {
            uncover(edits, review, card, verdict);
        } catch (const Error&) {
            ++unclear;
        }
    }
    return unclear;
}

}  // namespace framelane::review
