#include "pipeline/evaluation/metrics.hpp"

#include <ranges>
#include <set>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/detection/classes.hpp"
#include "pipeline/evaluation/matching.hpp"
#include "pipeline/labels/label_classes.hpp"
#include "pipeline/tracking/assignment.hpp"

namespace framelane::evaluation {
namespace {

double share(int64_t part, int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

/// Each is a score, and whether that detection is right.
using Outcomes = std::vector<std::pair<double, bool>>;

void sweep_threshold(Outcomes outcomes, Metrics& metrics) {
    std::ranges::sort(outcomes, std::greater{});
    int64_t right = 0;
    for (int64_t kept = 1; kept <= std::ssize(outcomes); ++kept) {
        const auto [score, is_right] = outcomes[kept - 1];
        right += is_right ? 1 : 0;
        // A threshold cannot part equal scores.
        if (kept == std::ssize(outcomes) || outcomes[kept].first != score)
            metrics.curve.push_back({score, share(right, kept), share(right, metrics.labels),
                                     share(kept - right, metrics.frames)});
    }
    const std::vector<OperatingPoint>& curve = metrics.curve;
    if (curve.empty()) return;
    metrics.max_recall = curve.back().recall;
    metrics.best = std::ranges::max(curve, {}, &OperatingPoint::f1);

    double best_precision = 0;
    for (size_t i = curve.size(); i-- > 0;) {
        best_precision = std::max(best_precision, curve[i].precision);
        metrics.average_precision += best_precision * (curve[i].recall - (i > 0 ? curve[i - 1].recall : 0));
    }
    constexpr int rates = 9;
    double logarithms = 0;
    for (int i = 0; i < rates; ++i) {
        const auto beyond =
            std::ranges::upper_bound(curve, std::pow(10, i / 4.0 - 2), {}, &OperatingPoint::false_per_frame);
        logarithms += std::log(std::max(1 - (beyond == curve.begin() ? 0 : beyond[-1].recall), 1e-10));
    }
    metrics.log_average_miss_rate = std::exp(logarithms / rates);
}

/// CLEAR MOT (Bernardin and Stiefelhagen, 2008) and IDF1 (Ristani et al., 2016).
class TrackScorer {
public:
    void add_frame(const std::vector<Detection>& labels, std::vector<Detection> found, bool excuses) {
        std::vector<Detection> people;
        std::ranges::copy_if(labels, std::back_inserter(people), is_required);
        std::ranges::stable_sort(found, std::greater{}, &Detection::score);
        std::vector<bool> counts(found.size());
        for (size_t j = 0; j < found.size(); ++j) counts[j] = !excuses || !is_excused(found[j], labels);
        for (const auto& [i, j] : pair_up(people, found)) {
            const auto [partner, is_first] = partners_.try_emplace(*people[i].track, *found[j].track);
            switches_ += std::exchange(partner->second, *found[j].track) != *found[j].track ? 1 : 0;
            ++matched_;
            counts[j] = true;
        }
        reported_ += std::ranges::count(counts, true);
        for (const Detection& person : people)
            for (size_t j = 0; j < found.size(); ++j)
                if (counts[j] && overlap_of(person, found[j]) >= least_overlap)
                    ++together_[{*person.track, *found[j].track}];
    }

    TrackingMetrics result(int64_t labels) const {
        const int64_t false_positives = reported_ - matched_, misses = labels - matched_;
        return {1 - share(false_positives + misses + switches_, labels),
                share(2 * identified(), labels + reported_), switches_, false_positives, misses};
    }

private:
    /// Earlier pairs stay while they overlap, and the rest are paired as well as can be.
    std::vector<tracking::Pair> pair_up(const std::vector<Detection>& people,
                                        const std::vector<Detection>& found) const {
        std::vector<tracking::Pair> pairs;
        std::vector<bool> has_track(people.size()), has_person(found.size());
        const auto gain = [&](size_t i, size_t j) {
            const double overlap = overlap_of(people[i], found[j]);
            // One more pair is worth more than any gain in overlap.
            return overlap >= least_overlap && !has_track[i] && !has_person[j]
                       ? overlap + static_cast<double>(people.size())
                       : 0;
        };
        for (size_t i = 0; i < people.size(); ++i)
            for (size_t j = 0; j < found.size(); ++j)
                if (const auto partner = partners_.find(*people[i].track);
                    partner != partners_.end() && partner->second == found[j].track && gain(i, j) > 0) {
                    pairs.emplace_back(i, j);
                    has_track[i] = has_person[j] = true;
                }
        std::ranges::copy(tracking::best_pairs(people.size(), found.size(), gain), std::back_inserter(pairs));
        return pairs;
    }

    int64_t identified() const {
        std::set<int64_t> people, tracks;
        for (const auto& [ids, frames] : together_) {
            people.insert(ids.first);
            tracks.insert(ids.second);
        }
        const std::vector<int64_t> rows(people.begin(), people.end()), columns(tracks.begin(), tracks.end());
        const auto frames = [&](size_t i, size_t j) {
            const auto entry = together_.find({rows[i], columns[j]});
            return entry == together_.end() ? 0 : entry->second;
        };
        int64_t total = 0;
        for (const auto& [i, j] : tracking::best_pairs(rows.size(), columns.size(), frames))
            total += frames(i, j);
        return total;
    }

    std::map<int64_t, int64_t> partners_;
    std::map<std::pair<int64_t, int64_t>, int64_t> together_;
    int64_t matched_ = 0, reported_ = 0, switches_ = 0;
};

/// A right detection counts for its label's class, and a wrong one for each class that it claims to be.
class ClassScorer {
public:
    explicit ClassScorer(const labels::BoxFile& labels) {
        for (std::string& name : labels::classes_in(labels)) classes_.push_back({std::move(name)});
        for (const auto& [frame, boxes] : labels.frames)
            for (const Detection& label : boxes)
                if (is_required(label)) ++class_of(label).labels;
        std::ranges::sort(classes_, {}, &Class::name);
    }

    bool is_labelled(const Detection& detection) const {
        return std::ranges::any_of(
            classes_, [&](const Class& each) { return labels::can_match(each.name, detection.label); });
    }

    void add(const Detection& detection, const Detection* partner) {
        if (partner != nullptr) {
            class_of(*partner).outcomes.emplace_back(detection.score, true);
            return;
        }
        for (Class& each : classes_)
            if (labels::can_match(each.name, detection.label))
                each.outcomes.emplace_back(detection.score, false);
    }

    void add_results(Metrics& metrics) const {
        metrics.average_precision = 0;
        for (const Class& each : classes_) {
            Metrics own{.frames = metrics.frames, .labels = each.labels};
            sweep_threshold(each.outcomes, own);
            metrics.average_precision += own.average_precision / static_cast<double>(classes_.size());
            if (!each.name.empty() || classes_.size() > 1)
                metrics.classes.push_back(
                    {each.name, each.labels, std::ssize(each.outcomes), own.average_precision});
        }
    }

private:
    struct Class {
        std::string name;
        int64_t labels = 0;
        Outcomes outcomes;
    };

    Class& class_of(const Detection& label) {
        return *std::ranges::find_if(
            classes_, [&](const Class& each) { return is_same_class(each.name, label.label); });
    }

    std::vector<Class> classes_;
};

}  // namespace

Metrics evaluate(const labels::BoxFile& labels, const labels::BoxFile& detections, bool excuses) {
    Metrics metrics;
    std::set<int64_t> frames;
    bool has_ids = !detections.frames.empty();
    for (const labels::BoxFile* file : {&labels, &detections})
        for (const auto& [frame, boxes] : file->frames) {
            frames.insert(frame);
            has_ids &= std::ranges::all_of(boxes, [](const Detection& box) { return box.track.has_value(); });
        }

    Outcomes outcomes;
    ClassScorer classes(labels);
    TrackScorer tracks;
    for (const int64_t frame : frames) {
        std::vector<Detection> found = detections.at(frame);
        metrics.frames = frame + 1;
        metrics.labels += std::ranges::count_if(labels.at(frame), is_required);
        metrics.detections += std::ssize(found);

        std::erase_if(found, [&](const Detection& detection) { return !classes.is_labelled(detection); });
        const FrameMatch match = match_frame(labels.at(frame), found);
        for (size_t i = 0; i < found.size(); ++i) {
            if (match.verdicts[i] == Verdict::excused && excuses) continue;
            outcomes.emplace_back(found[i].score, match.verdicts[i] == Verdict::right);
            classes.add(found[i], match.partners[i]);
        }
        if (has_ids) tracks.add_frame(labels.at(frame), found, excuses);
    }
    if (metrics.labels == 0) throw Error("the labels have no box to find; a conf of 0 means \"don't care\"");
    sweep_threshold(std::move(outcomes), metrics);
    classes.add_results(metrics);
    if (has_ids) metrics.tracking = tracks.result(metrics.labels);
    return metrics;
}

}  // namespace framelane::evaluation
