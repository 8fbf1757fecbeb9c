// Which labels belong to which picture.
#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/labels/dataset.hpp"

namespace framelane::labels {
namespace {

namespace fs = std::filesystem;

/// Finds files by name. Pictures are often converted after they were labelled, so the stem is enough.
class FileIndex {
public:
    explicit FileIndex(const std::vector<std::string>& files) {
        for (size_t i = 0; i < files.size(); ++i) {
            if (!by_name_.emplace(files[i], i).second)
                throw Error(
                    fmt::format("two pictures are named {}, so labels cannot be bound to them", files[i]));
            by_stem_.emplace(fs::path(files[i]).stem(), i);
        }
    }

    std::optional<size_t> find(const LabelledPicture& picture) const {
        for (const std::string& name : {picture.name, picture.other_name}) {
            if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
            const std::string stem = picture.stem_of(name);
            if (by_stem_.count(stem) > 1)
                throw Error(
                    fmt::format("several pictures are named {}.*, so labels cannot be bound to them", stem));
            if (const auto found = by_stem_.find(stem); found != by_stem_.end()) return found->second;
        }
        return std::nullopt;
    }

private:
    std::map<std::string, size_t> by_name_;
    std::multimap<std::string, size_t> by_stem_;
};

struct BoundSplit {
    std::map<size_t, const LabelledPicture*> bound;
    std::vector<const LabelledPicture*> unbound;
    bool is_in_folder = false;

    std::pair<bool, double> fit() const {
        return {is_in_folder,
                static_cast<double>(bound.size()) / static_cast<double>(bound.size() + unbound.size())};
    }
};

BoundSplit bind_split(const Split& split, const FileIndex& index, const std::string& dataset) {
    BoundSplit result;
    for (const LabelledPicture& picture : split.pictures) {
        const std::optional<size_t> file = index.find(picture);
        if (!file)
            result.unbound.push_back(&picture);
        else if (!result.bound.emplace(*file, &picture).second)
            throw Error(fmt::format("{}: two pictures in it are named {}, and only names tell them apart",
                                    dataset, picture.name));
    }
    return result;
}

}  // namespace

Binding bind(const Dataset& dataset, const std::vector<std::string>& files, const fs::path& folder,
             const Log& log) {
    std::ranges::for_each(dataset.warnings, log.warn);
    const FileIndex index(files);
    std::vector<BoundSplit> splits;
    for (const Split& split : dataset.splits) {
        BoundSplit bound = bind_split(split, index, dataset.name);
        std::error_code ignored;
        bound.is_in_folder = equivalent(split.picture_folder, folder, ignored);
        if (!bound.bound.empty()) splits.push_back(std::move(bound));
    }
    if (splits.empty())
        throw Error(fmt::format(
            "{} has labels for none of these pictures: it names such as {}, and they are such as {}",
            dataset.name, dataset.splits.at(0).pictures.at(0).name, files.at(0)));
    std::ranges::stable_sort(splits, std::greater{}, &BoundSplit::fit);

    Binding binding{std::vector<const LabelledPicture*>(files.size())};
    for (const BoundSplit& split : splits) {
        if (std::ranges::any_of(
                split.bound, [&](const auto& entry) { return binding.pictures[entry.first] != nullptr; })) {
            log.note(dataset.name +
                     ": several splits have pictures of these names, and the one that fits best is used");
            continue;
        }
        for (const auto& [file, picture] : split.bound) binding.pictures[file] = picture;
        binding.unbound.insert(binding.unbound.end(), split.unbound.begin(), split.unbound.end());
    }

    static const LabelledPicture empty;
    const auto unlabelled = std::ranges::count(binding.pictures, nullptr);
    if (dataset.others_are_empty)
        std::ranges::replace(binding.pictures, nullptr, &empty);
    else if (unlabelled > 0)
        log.warn(fmt::format("{} does not list {} of the {} pictures, which are left out", dataset.name,
                             unlabelled, files.size()));
    return binding;
}

}  // namespace framelane::labels
