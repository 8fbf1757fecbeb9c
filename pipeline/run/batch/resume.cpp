#include "pipeline/run/batch/resume.hpp"

#include <fmt/format.h>

#include "pipeline/output/provenance.hpp"

namespace framelane::batch {
namespace {

namespace fs = std::filesystem;

class Resumer {
public:
    Resumer(const RunSettings& common, Resume resume, const Log& log)
        : common_(common), resume_(resume), log_(log) {}

    void trim(Task& task) {
        const RunSettings settings = task.settings(common_);
        input_digest_.clear();
        const auto stays = [&](const fs::path& path) { return may_stay(path, settings, task); };
        OutputSettings& output = task.output;
        const bool had_any = !output.is_empty();
        // What all inputs share is made anew, from all of them.
        std::vector<SinkSettings> to_make;
        std::ranges::copy_if(output.sinks, std::back_inserter(to_make),
                             [&](const SinkSettings& sink) { return sink.member || !stays(sink.path); });
        output.sinks = std::move(to_make);
        if (!output.summary.empty() && stays(output.summary)) output.summary.clear();
        output.overwrite = true;
        task.is_complete = had_any && output.is_empty();
    }

    void warn_of_the_rest() const {
        if (outdated_ > most_warnings)
            log_.warn(fmt::format("{} more outputs came from another input, chain or options",
                                  outdated_ - most_warnings));
    }

private:
    static constexpr int most_warnings = 10;

    bool may_stay(const fs::path& path, const RunSettings& settings, Task& task) {
        if (path == "-" || is_present(marker_of(path))) return false;
        const auto files = existing_files(path, settings.output.is_sequence(path), *settings.sequences);
        if (std::error_code ignored; files.empty() || !is_regular_file(destination_of(files[0]), ignored))
            return false;

        const std::string_view difference = difference_of(path, settings);
        if (difference.empty()) return true;
        task.is_outdated = true;
        if (resume_ == Resume::refresh) return false;
        if (++outdated_ <= most_warnings)
            log_.warn(fmt::format("{} is complete, but came from {}; --refresh makes it again", path.string(),
                                  difference));
        return true;
    }

    std::string_view difference_of(const fs::path& path, const RunSettings& settings) {
        const auto recorded = provenance_of(destination_of(settings.output.first_file_of(path)));
        if (!recorded) return "";
        if (input_digest_.empty()) input_digest_ = input_digest(settings.input, *settings.sequences);
        if (digested_chain_ != settings.chain) {
            digested_chain_ = settings.chain;
            chain_digest_ = chain_digest(settings.chain, settings.edits);
        }
        return recorded->difference_from(
            {input_digest_, chain_digest_,
             options_digest(settings.input, settings.chain, settings.output.pictures_at(path))});
    }

    const RunSettings& common_;
    Resume resume_;
    const Log& log_;
    std::optional<Chain> digested_chain_;
    std::string input_digest_, chain_digest_;
    int outdated_ = 0;
};

}  // namespace

void leave_out_complete_outputs(std::span<Task> tasks, const RunSettings& common, Resume resume,
                                const Log& log) {
    Resumer resumer(common, resume, log);
    for (Task& task : tasks)
        if (!task.failure) resumer.trim(task);
    resumer.warn_of_the_rest();
}

}  // namespace framelane::batch
