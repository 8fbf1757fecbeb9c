#include "pipeline/detection/neural/detector.hpp"

#include <fmt/ranges.h>

#include <map>
#include "kernels/error.hpp"
#include "pipeline/base/shared_file.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/detection/classes.hpp"
#include "pipeline/detection/neural/trial.hpp"
#include "pipeline/inference/store.hpp"

namespace framelane::neural {
namespace {

/// A slider does not go below this, so a search that keeps this much serves all of its positions.
constexpr float least_tunable_threshold = 0.01F;
/// Boxes that overlap this much are one object, even from a network that needs no suppression.
constexpr double same_object = 0.7;

std::vector<std::string> labels_for(const Family::Traits& traits, const Names& given) {
    // A file that gives only numbers does not show how many there are. LVIS has 1,203.
    constexpr int most_unknown_classes = 1204;
    const bool wants_coco = given.list() == std::vector<std::string>{"coco"} && traits.classes != 1;
    if (!wants_coco && !given.list().empty()) return given.list();
    if (!wants_coco && !traits.class_names.empty()) return traits.class_names;
    if (traits.classes == std::ssize(coco_classes_by_id())) return coco_classes_by_id();
    if (wants_coco || traits.classes == std::ssize(coco_classes))
        return {coco_classes.begin(), coco_classes.end()};
    std::vector<std::string> numbers(traits.classes > 0 ? traits.classes : most_unknown_classes);
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::to_string(i);
    return numbers;
}

/// A tile sees only a part of what crosses its edge, which a neighbour or the whole picture sees entirely.
bool is_cut_off(const Box& box, const View& view, Size picture) {
    const Rect& tile = view.region;
    const double margin = 4 / view.placement.scale_x;
    return (tile.x > 0 && box.x < tile.x + margin) || (tile.y > 0 && box.y < tile.y + margin) ||
           (tile.x + tile.width < picture.width && box.right() > tile.x + tile.width - margin) ||
           (tile.y + tile.height < picture.height && box.bottom() > tile.y + tile.height - margin);
}

bool belongs_to(const View& view, const Box& box, Size picture) {
    const double side = std::max(box.width, box.height);
    return std::isfinite(box.right() + box.bottom()) && side >= view.least_side && side <= view.most_side &&
           !is_cut_off(box, view, picture);
}

/// The device lists them in any order, and results must repeat.
std::vector<Candidate> in_order(std::span<const Candidate> listed, float threshold) {
    std::vector<Candidate> candidates;
    std::ranges::copy_if(listed, std::back_inserter(candidates),
                         [=](const Candidate& candidate) { return candidate.score >= threshold; });
    std::ranges::sort(candidates, {}, [](const Candidate& candidate) {
        return std::tuple(-candidate.score, candidate.table, candidate.row, candidate.label);
    });
    return candidates;
}

}  // namespace

Search::~Search() {
    try {
        wait();
    } catch (const Error&) {
        return;  // A device that has failed reads nothing more.
    }
}

/// It asks each, since asking is what starts those that rest.
bool Search::is_done() const {
    return std::ranges::count_if(listings, [](const auto& each) { return !each.second.run->is_done(); }) == 0;
}

void Search::wait() const {
    for (const auto& [view, listing] : listings) listing.run->wait();
}

double Search::milliseconds() const {
    double sum = 0;
    for (const auto& [view, listing] : listings) sum += listing.run->milliseconds();
    return sum;
}

Detector::Detector(Settings settings)
    : settings_(std::move(settings)),
      network_(
          share_by_file<Network>(inference::model_file(settings_.model),
                                 [](const auto& file) { return std::make_shared<const Network>(file); })),
      labels_(labels_for(network_->family().traits, settings_.names)) {
    check_settings();
}

void Detector::check_settings() const {
    const Family::Traits& traits = network_->family().traits;
    if (traits.classes > 0 && traits.classes != std::ssize(labels_))
        throw UsageError(
            fmt::format("names has {}, but the model has {} classes", labels_.size(), traits.classes));
    if (const auto& only = traits.only_size;
        only && settings_.size > 0 && settings_.size != std::max(only->width, only->height))
        throw UsageError(fmt::format(
            "this model takes only {}x{}; leave size at 0, or export it with another or a dynamic size",
            only->width, only->height));
    for (const std::string& wanted : settings_.classes.list()) {
        if (std::ranges::any_of(labels_,
                                [&](const std::string& label) { return is_same_name(label, wanted); }))
            continue;
        if (numbers_its_classes())
            throw UsageError(
                fmt::format("unknown class '{}'; the model only numbers its classes, so name them with "
                            "names='...', or with names=coco",
                            wanted));
        const Names known(fmt::format("{},", fmt::join(labels_, ",")));
        const auto begun = std::ranges::find_if(
            known.list(), [&](const std::string& name) { return name.starts_with(wanted + "_"); });
        if (begun != known.list().end())
            throw UsageError(
                fmt::format("unknown class '{}'; a name of two words is written as {}", wanted, *begun));
        throw UsageError(unknown_name(
            "class", wanted, std::vector<std::string_view>(known.list().begin(), known.list().end())));
    }
}

bool Detector::numbers_its_classes() const {
    return settings_.names.list().empty() && network_->family().traits.class_names.empty() &&
           labels_.front() == "0";
}

/// On the first picture, which is as real as any.
void Detector::try_out(Backend& backend, const Picture& picture) const {
    if (network_->has_passed_trial || inference::published_model(settings_.model) != nullptr) return;
    const View view = views_of(picture.size).front();
    constexpr float any_score = -std::numeric_limits<float>::infinity();
    Search search(backend, network_, picture);
    const Network::Listing& listing =
        search.listings
            .emplace_back(view,
                          network_->start(backend, picture, view.placement, any_score, backend.inference))
            .second;
    search.wait();
    const Family& family = network_->family();
    const std::string fault = misbehaviour(family, candidates_of(search, view, listing, any_score),
                                           listing.found.size(), view.placement.input);
    if (!fault.empty())
        throw Error(fmt::format("cannot use {}: it has the shapes of {}, but {}", settings_.model,
                                family.traits.name, fault));
    network_->has_passed_trial = true;
}

std::vector<View> Detector::views_of(Size picture) const {
    const Family& family = network_->family();
    const Rect whole{0, 0, picture.width, picture.height};
    std::vector<View> views{{whole, family.place(picture, settings_.size)}};
    // Each further view is a quarter as fine, until an object that fills the picture is within the network's
    // reach.
    const std::optional<int> reach = settings_.size == 0 ? family.traits.largest_object : std::nullopt;
    while (reach) {
        const Placement finer = views.back().placement;
        if (std::min(finer.content.width, finer.content.height) <= *reach) break;
        views.back().most_side = *reach / finer.scale_x;
        views.push_back({whole,
                         family.place(picture, std::max(finer.content.width, finer.content.height) / 4),
                         *reach / 2.0 / finer.scale_x});
    }
    if (settings_.tiles > 1)
        for (const Rect& tile : tiles_of(picture, settings_.tiles))
            views.push_back({tile, family.place(tile.size(), settings_.size)});
    return views;
}

std::shared_ptr<const Search> Detector::start(Backend& backend, const Picture& picture,
                                              bool is_tunable) const {
    try_out(backend, picture);
    const auto threshold = static_cast<float>(settings_.threshold);
    const auto search = std::make_shared<Search>(backend, network_, picture);
    for (const View& view : views_of(picture.size)) {
        const Picture part{picture.crop(view.region), picture.owner};
        search->listings.emplace_back(
            view, is_tunable ? network_->start_once(backend, part, view.placement,
                                                    std::min(threshold, least_tunable_threshold))
                             : network_->start(backend, part, view.placement, threshold, backend.inference));
    }
    search->is_done();

    const std::lock_guard lock(mutex_);
    for (const auto& [view, listing] : search->listings) {
        execution_.inference = listing.pool->inference;
        if (execution_.unsupported.empty()) execution_.unsupported = listing.pool->unsupported;
        if (execution_.gpu_failure.empty()) execution_.gpu_failure = listing.pool->gpu_failure;
    }
    return search;
}

Execution Detector::execution() const {
    const std::lock_guard lock(mutex_);
    return execution_;
}

/// Only the run that overflowed is repeated, so that no frame's result depends on another's.
std::vector<Candidate> Detector::candidates_of(const Search& search, const View& view,
                                               const Network::Listing& listing, float threshold) const {
    if (!listing.run->has_overflowed()) return in_order(listing.candidates(), threshold);
    const std::string reason = "its values are too large for half precision";
    if (search.backend.inference == Inference::builtin) network_->pools().refuse_builtin(reason);
    network_->model().require_runtime(reason);
    const Network::Listing again =
        network_->start(search.backend, {search.picture.crop(view.region), search.picture.owner},
                        view.placement, threshold, Inference::onnxruntime);
    again.run->wait();
    {
        const std::lock_guard lock(mutex_);
        execution_.has_overflowed = true;
    }
    return candidates_of(search, view, again, threshold);
}

std::vector<std::string> Detector::labels() const {
    std::vector<std::string> kept;
    std::ranges::copy_if(labels_, std::back_inserter(kept), [&](const std::string& label) {
        return settings_.classes.admits(label) && std::ranges::count(kept, label) == 0;
    });
    return kept;
}

std::string Detector::label_of(int number) const {
    return number >= 0 && number < std::ssize(labels_) ? labels_[number] : std::to_string(number);
}

std::vector<Detection> Detector::detections(const Search& search) const {
    const Family& family = network_->family();
    const Size picture = search.picture.size;
    std::vector<Detection> found;
    for (const auto& [view, listing] : search.listings) {
        for (const Candidate& candidate :
             candidates_of(search, view, listing, static_cast<float>(settings_.threshold))) {
            std::string label = label_of(candidate.label);
            Box box = view.placement.to_picture(family.box_of(candidate, view.placement.input));
            box.x += view.region.x;
            box.y += view.region.y;
            if (settings_.classes.admits(label) && belongs_to(view, box, picture))
                found.push_back({box, candidate.score, std::move(label)});
        }
    }

    double overlap = settings_.overlap > 0 ? settings_.overlap : family.traits.overlap;
    if (settings_.overlap == 0 && search.listings.size() > 1) overlap = std::min(overlap, same_object);
    found = suppress_by_class(std::move(found), overlap);
    for (Detection& detection : found) detection.box = intersection(detection.box, box_of(picture));
    std::erase_if(found, [](const Detection& detection) { return detection.box.area() == 0; });
    return found;
}

std::vector<Rect> tiles_of(Size picture, int across) {
    constexpr double advance = 0.75;
    const int side =
        static_cast<int>(std::ceil(std::max(picture.width, picture.height) / (1 + advance * (across - 1))));
    const Size tile{std::min(side, picture.width), std::min(side, picture.height)};
    const auto starts = [&](int room) {
        const int steps = static_cast<int>(std::ceil(room / (advance * side)));
        std::vector<int> places{0};
        for (int step = 1; step <= steps; ++step) places.push_back(room * step / steps);
        return places;
    };
    std::vector<Rect> tiles;
    for (const int y : starts(picture.height - tile.height))
        for (const int x : starts(picture.width - tile.width))
            tiles.push_back({x, y, tile.width, tile.height});
    return tiles;
}

std::vector<Detection> suppress_by_class(std::vector<Detection> found, double overlap) {
    std::ranges::stable_sort(found, std::greater{}, &Detection::score);
    std::vector<Detection> kept;
    // A crowd has thousands, so each is compared only with those near it.
    std::multimap<double, size_t> kept_by_left;
    double widest = 0;
    for (Detection& detection : found) {
        const auto suppresses = [&](const auto& entry) {
            const Detection& better = kept[entry.second];
            const double shared = intersection_over_union(better.box, detection.box);
            if (shared <= std::min(overlap, same_object)) return false;
            if (better.label == detection.label) return shared > overlap;
            return is_vehicle(better.label) && is_vehicle(detection.label);
        };
        const Box& box = detection.box;
        const double reach =
            overlap > 0 ? std::min(widest, box.width / std::min(overlap, same_object)) : widest;
        if (box.width > 0 && std::any_of(kept_by_left.lower_bound(box.x - reach),
                                         kept_by_left.upper_bound(box.right()), suppresses))
            continue;
        widest = std::max(widest, box.width);
        kept_by_left.emplace(box.x, kept.size());
        kept.push_back(std::move(detection));
    }
    return kept;
}

}  // namespace framelane::neural
