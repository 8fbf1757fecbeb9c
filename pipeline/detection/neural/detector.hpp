// From a picture to detections: which parts the network looks at, and what is kept of its candidates.
#pragma once

#include "pipeline/base/names.hpp"
#include "pipeline/detection/neural/search.hpp"
#include "pipeline/detection/neural/turns.hpp"
#include "pipeline/detection/other_classes.hpp"

namespace framelane::neural {

enum class Turns : uint8_t { none, automatic, all };

/// The `detect` stage explains each.
struct Settings {
    std::string model = "yolox-nano";
    Names classes;
    double threshold = 0.4, overlap = 0;
    int size = 0, tiles = 1;
    Names names;
    Turns turns = Turns::none;
    bool enlarge = true;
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
    /// It also searches inside each of `wholes`, which are in the picture's pixels. The detector has to stay
    /// until the search is done. Throws `Error` if the model does not behave like its family.
    std::shared_ptr<const Search> start(Backend& backend, const Picture& picture, bool is_tunable,
                                        const std::vector<Box>& wholes = {}) const;
    /// Of a search that is done, in the picture's pixels, the best first. It may use the search's backend.
    std::vector<Detection> detections(const Search& search) const;
    /// The same for the classes that it is not to keep.
    OtherClasses other_classes(const Search& search) const;

    /// The labels that its detections can have.
    std::vector<std::string> labels() const;
    /// Nobody has named them.
    bool numbers_its_classes() const;

    Execution execution() const;

private:
    void check_settings() const;
    void try_out(Backend& backend, const Picture& picture) const;
    int side_for(Size picture) const;
    std::vector<View> views_of(Size picture, const std::vector<Box>& wholes, int turn) const;
    Search::Round round_of(std::function<std::vector<View>(const Search&)> plan, bool is_tunable) const;
    float least_listed_score() const;
    float least_score_of(const Find& find, Size picture) const;
    std::vector<Find> finds_of(const Search& search, bool of_kept_classes = true) const;
    std::vector<Detection> best_of(std::vector<Find> finds, const Search& search) const;
    std::string label_of(int number) const;
    std::vector<Candidate> candidates_of(const Search& search, const View& view,
                                         const Network::Listing& listing, float threshold) const;

    Settings settings_;
    std::shared_ptr<const Network> network_;
    std::vector<std::string> labels_;
    mutable std::mutex mutex_;
    mutable Execution execution_;
};

}  // namespace framelane::neural
