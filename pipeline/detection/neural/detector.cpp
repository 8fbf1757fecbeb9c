#include "pipeline/detection/neural/detector.hpp"

#include <fmt/ranges.h>

#include "kernels/error.hpp"
#include "pipeline/base/shared_file.hpp"
#include "pipeline/base/text.hpp"
#include "pipeline/detection/classes.hpp"
#include "pipeline/detection/neural/suppression.hpp"
#include "pipeline/detection/neural/trial.hpp"
#include "pipeline/inference/store.hpp"

namespace framelane::neural {
namespace {

/// A slider does not go below this, so a search that keeps this much serves all of its positions.
constexpr float least_tunable_threshold = 0.01F;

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
    const Family& family = network_->family();
    const View view = View::of(family, {0, 0, picture.size.width, picture.size.height}, settings_.size, 0);
    constexpr float any_score = -std::numeric_limits<float>::infinity();
    const auto once = [&](const Search& /*search*/, Search::Listings& started) {
        started.emplace_back(view,
                             network_->start(backend, picture, view.placement, any_score, backend.inference));
    };
    const Search search(backend, network_, picture, {once});
    search.wait();
    const Network::Listing& listing = search.listings().front().second;
    const std::string fault = misbehaviour(family, candidates_of(search, view, listing, any_score),
                                           listing.found.size(), view.placement.input);
    if (!fault.empty())
        throw Error(fmt::format("cannot use {}: it has the shapes of {}, but {}", settings_.model,
                                family.traits.name, fault));
    network_->has_passed_trial = true;
}

/// As in `Family::place`.
int Detector::side_for(Size picture) const {
    const Family& family = network_->family();
    if (settings_.size > 0 || settings_.enlarge || family.traits.trained_side == 0) return settings_.size;
    const int side = std::max({picture.width, picture.height, family.traits.trained_side});
    const Rect usual = family.place(picture, 0).content;
    return side < std::max(usual.width, usual.height) ? side : 0;
}

std::vector<View> Detector::views_of(Size picture, const std::vector<Box>& wholes, int turn) const {
    const Family& family = network_->family();
    std::vector<View> views = views_of_whole(family, picture, side_for(picture), turn);
    if (settings_.tiles > 1)
        for (const Rect& tile : tiles_of(picture, settings_.tiles))
            views.push_back(View::of(family, tile, settings_.size, turn));
    for (const Box& whole : wholes)
        if (const auto view = view_within(family, picture, whole, settings_.size, turn))
            views.push_back(*view);
    return views;
}

/// What is too weak to keep may still be worth a closer look.
float Detector::least_listed_score() const {
    return static_cast<float>(settings_.turns == Turns::automatic ? settings_.threshold / 2
                                                                  : settings_.threshold);
}

/// A low threshold is meant for what is hard to see. It would let much else through where seeing is easy.
float Detector::least_score_of(const Find& find, Size picture) const {
    constexpr double firm_score = 0.4;
    const Box& box = find.detection.box;
    const double share = std::max(box.width, box.height) / std::min(picture.width, picture.height);
    // A face needs the threshold up to an eighth of the picture, and three times as much from a quarter on.
    const double times = network_->family().traits.finds_faces ? std::min(16 * share - 1, 3.0) : 1;
    double least = std::min(times * settings_.threshold, firm_score);
    if (find.purpose == Purpose::closer_look) least = firm_score;
    return static_cast<float>(std::max(settings_.threshold, least));
}

Search::Round Detector::round_of(std::function<std::vector<View>(const Search&)> plan,
                                 bool is_tunable) const {
    return [this, plan = std::move(plan), is_tunable](const Search& search, Search::Listings& started) {
        Backend& backend = search.backend;
        const float threshold = least_listed_score();
        for (const View& view : plan(search)) {
            const Picture part{search.picture.crop(view.region), search.picture.owner};
            started.emplace_back(
                view, is_tunable ? network_->start_once(backend, part, view.placement,
                                                        std::min(threshold, least_tunable_threshold))
                                 : network_->start(backend, part, view.placement, threshold,
                                                   backend.inference, search.ready));
        }
        const std::lock_guard lock(mutex_);
        for (const auto& [view, listing] : started) {
            execution_.inference = listing.pool->inference;
            if (execution_.unsupported.empty()) execution_.unsupported = listing.pool->unsupported;
            if (execution_.gpu_failure.empty()) execution_.gpu_failure = listing.pool->gpu_failure;
        }
    };
}

std::shared_ptr<const Search> Detector::start(Backend& backend, const Picture& picture, bool is_tunable,
                                              const std::vector<Box>& wholes) const {
    try_out(backend, picture);
    const Size size = picture.size;
    // The upright picture is always searched in full, so that a wrong guess at the way up loses nothing.
    const auto first = [=, this](const Search& /*search*/) {
        std::vector<View> views = views_of(size, wholes, 0);
        if (settings_.turns == Turns::automatic)
            std::ranges::copy(glances_at(network_->family(), size), std::back_inserter(views));
        for (int turn = 1; settings_.turns == Turns::all && turn < quarter_turns; ++turn)
            std::ranges::copy(views_of(size, wholes, turn), std::back_inserter(views));
        return views;
    };
    const auto closer = [=, this](const Search& search) {
        return closer_looks_at(network_->family(), size, finds_of(search));
    };
    const auto turned = [=, this](const Search& search) {
        const int turn = way_up(finds_of(search));
        return turn == 0 ? std::vector<View>{} : views_of(size, wholes, turn);
    };
    std::deque<Search::Round> rounds{round_of(first, is_tunable)};
    if (settings_.turns == Turns::automatic)
        rounds.insert(rounds.end(), {round_of(closer, is_tunable), round_of(turned, is_tunable)});
    auto search = std::make_shared<const Search>(backend, network_, picture, std::move(rounds));
    search->is_done();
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

std::vector<Find> Detector::finds_of(const Search& search, bool of_kept_classes) const {
    const auto read = [&](const View& view, const Network::Listing& listing, std::vector<Find>& finds) {
        for (const Candidate& candidate : candidates_of(search, view, listing, least_listed_score()))
            if (const Box box = view.to_picture(network_->family().box_of(candidate, view.placement.input));
                view.owns(box, search.picture.size))
                finds.push_back(
                    {{box, candidate.score, label_of(candidate.label)}, view.placement.turn, view.purpose});
    };
    std::vector<Find> finds;
    std::ranges::copy_if(search.finds(read), std::back_inserter(finds), [&](const Find& find) {
        return settings_.classes.admits(find.detection.label) == of_kept_classes;
    });
    return finds;
}

std::vector<Detection> Detector::detections(const Search& search) const {
    return best_of(finds_of(search), search);
}

OtherClasses Detector::other_classes(const Search& search) const {
    return {best_of(finds_of(search, false), search), settings_.classes.admits("car")};
}

std::vector<Detection> Detector::best_of(std::vector<Find> finds, const Search& search) const {
    const Family& family = network_->family();
    const Size picture = search.picture.size;
    std::vector<Detection> found;
    for (Find& find : finds)
        if (find.purpose != Purpose::glance && find.detection.score >= least_score_of(find, picture))
            found.push_back(std::move(find.detection));

    double overlap = settings_.overlap > 0 ? settings_.overlap : family.traits.overlap;
    if (settings_.overlap == 0 && search.listings().size() > 1) overlap = std::min(overlap, same_object);
    found = suppress_by_class(std::move(found), overlap);
    for (Detection& detection : found) detection.box = intersection(detection.box, box_of(picture));
    std::erase_if(found, [](const Detection& detection) { return detection.box.area() == 0; });
    return found;
}

}  // namespace framelane::neural
