#include "pipeline/detection/neural/search.hpp"

#include <algorithm>

#include "kernels/error.hpp"

namespace framelane::neural {

Search::Search(Backend& caller, std::shared_ptr<const Network> used, Picture searched,
               std::deque<Round> rounds)
    : backend(caller),
      network(std::move(used)),
      picture(std::move(searched)),
      ready(caller.mark()),
      rounds_(std::move(rounds)) {
    start_round();
}

Search::~Search() {
    try {
        wait_for_started();
    } catch (const Error&) {
        return;  // A device that has failed reads nothing more.
    }
}

void Search::start_round() const {
    const Round round = std::move(rounds_.front());
    rounds_.pop_front();
    // What has been started must be waited for, also if the rest of its round fails.
    Listings started;
    try {
        round(*this, started);
    } catch (const Error&) {
        failure_ = std::current_exception();
        rounds_.clear();
    }
    std::ranges::move(started, std::back_inserter(listings_));
}

/// It asks each run, since asking is what starts those that rest.
bool Search::is_done() const {
    while (std::ranges::count_if(listings_, [](const auto& each) { return !each.second.run->is_done(); }) ==
           0) {
        if (rounds_.empty()) return true;
        start_round();
    }
    return false;
}

void Search::wait_for_started() const {
    for (const auto& [view, listing] : listings_) listing.run->wait();
}

void Search::wait() const {
    while (!is_done()) wait_for_started();
}

double Search::milliseconds() const {
    double sum = 0;
    for (const auto& [view, listing] : listings_) sum += listing.run->milliseconds();
    return sum;
}

const Search::Listings& Search::listings() const {
    if (failure_) std::rethrow_exception(failure_);
    return listings_;
}

const std::vector<Find>& Search::finds(const Reader& read) const {
    for (; listings_read_ < listings().size(); ++listings_read_)
        read(listings_[listings_read_].first, listings_[listings_read_].second, finds_);
    return finds_;
}

}  // namespace framelane::neural
