// From a picture to detections: which parts the network looks at, and what is kept of its candidates.
#pragma once

#include <limits>

#include "pipeline/base/names.hpp"
#include "pipeline/detection/neural/network.hpp"

namespace framelane::neural {

/// The `detect` stage explains each.
struct Settings {
    std::string model = "yolox-nano";
    Names classes;
    double threshold = 0.4, overlap = 0;
    int size = 0, tiles = 1;
    Names names;
};

/// One run of the network on a part of the picture.
struct View {
    Rect region;
    Placement placement;
    /// Objects of other sizes, in pixels of the picture, are left to a view that sees them better.
    double least_side = 0, most_side = std::numeric_limits<double>::infinity();
};

/// All runs for one picture. It keeps what they read, and waits for them when it goes.
class Search final : public SideWork {
public:
    Search(Backend& caller, std::shared_ptr<const Network> used, Picture searched)
        : backend(caller), network(std::move(used)), picture(std::move(searched)) {}
    ~Search() override;

    bool is_done() const override;
    void wait() const override;
    double milliseconds() const override;

    Backend& backend;
    std::shared_ptr<const Network> network;
    Picture picture;
    std::vector<std::pair<View, Network::Listing>> listings;
};

/// How a detector's searches have run so far.
struct Execution {
    /// That of the last one.
    std::optional<Inference> inference;
    /// As in `inference::OpenPool`.
    std::string unsupported, gpu_failure;
    /// One went beyond half precision, and ONNX Runtime did it again.
    bool has_overflowed = false;
};

class Detector {
public:
    /// Throws `Error` if the model cannot be used, or not with these settings.
    explicit Detector(Settings settings);

    /// Throws `Error` if what the backend chooses for inference cannot run the model.
    void check(const Backend& backend) const { network_->pools().check(backend); }

    /// With `is_tunable`, searching the same picture with another threshold does not run the network again.
    /// Throws `Error` if the model does not behave like its family.
    std::shared_ptr<const Search> start(Backend& backend, const Picture& picture, bool is_tunable) const;
    /// Of a search that is done, in the picture's pixels, the best first. It may use the search's backend.
    std::vector<Detection> detections(const Search& search) const;

    /// The labels that its detections can have.
    std::vector<std::string> labels() const;
    /// Nobody has named them.
    bool numbers_its_classes() const;

    Execution execution() const;

private:
    void check_settings() const;
    void try_out(Backend& backend, const Picture& picture) const;
    std::vector<View> views_of(Size picture) const;
    std::string label_of(int number) const;
    std::vector<Candidate> candidates_of(const Search& search, const View& view,
                                         const Network::Listing& listing, float threshold) const;

    Settings settings_;
    std::shared_ptr<const Network> network_;
    std::vector<std::string> labels_;
    mutable std::mutex mutex_;
    mutable Execution execution_;
};

/// `across` square tiles along the picture's long side, and as many as it takes along the other. Neighbours
/// share at least a quarter of their width.
std::vector<Rect> tiles_of(Size picture, int across);

/// Keeps each detection that no better one of its class overlaps by more than `overlap`. Vehicles count as
/// one class. Returns the best first, and equal scores keep their order.
std::vector<Detection> suppress_by_class(std::vector<Detection> found, double overlap);

}  // namespace framelane::neural
