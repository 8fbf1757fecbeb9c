#pragma once

#include <deque>
#include <exception>
#include <functional>

#include "pipeline/detection/neural/network.hpp"
#include "pipeline/detection/neural/turns.hpp"

namespace framelane::neural {

/// All runs for one picture. It keeps what they read, and waits for them when it goes.
///
/// The runs come in rounds, and each round may depend on what the earlier ones found. Asking whether it is
/// done starts the next, so only the thread that uses `backend` may ask.
class Search final : public SideWork {
public:
    using Listings = std::vector<std::pair<View, Network::Listing>>;
    /// Starts the runs of a round, once all earlier ones are done.
    using Round = std::function<void(const Search&, Listings& started)>;
    /// Adds what one run has found.
    using Reader = std::function<void(const View&, const Network::Listing&, std::vector<Find>& finds)>;

    /// Starts the first round at once.
    Search(Backend& caller, std::shared_ptr<const Network> used, Picture searched, std::deque<Round> rounds);
    ~Search() override;

    bool is_done() const override;
    void wait() const override;
    double milliseconds() const override;

    /// Of the rounds so far. Throws the `Error` of one that could not be started.
    const Listings& listings() const;
    /// Of the same, which are done. Each run is read only once, since reading may have to repeat it.
    const std::vector<Find>& finds(const Reader& read) const;

    Backend& backend;
    const std::shared_ptr<const Network> network;
    const Picture picture;
    const EventPtr ready;  ///< When the picture is complete.

private:
    void start_round() const;
    void wait_for_started() const;

    mutable std::deque<Round> rounds_;
    mutable Listings listings_;
    mutable size_t listings_read_ = 0;
    mutable std::vector<Find> finds_;
    mutable std::exception_ptr failure_;
};

}  // namespace framelane::neural
