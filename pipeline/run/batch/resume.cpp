#include "pipeline/run/batch/resume.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/output/provenance.hpp"

namespace framelane::batch {
namespace {

namespace fs = std::filesystem;

class Resumer {
public:
    Resumer(const Plan& plan, Resume resume) : plan_(plan), resume_(resume), log_(plan.context.log) {}

    void trim(Entry& entry) {
        const RunSettings settings = plan_.settings_of(entry);
        input_digest_.clear();
        const bool hides = ChainTraits(settings.chain).hides() || !settings.mutes().empty();
        const auto stays = [&](const fs::path& path, Content content = Content::results) {
            return may_stay(path, hides && (content == Content::pictures || content == Content::report),
                            settings, entry);
        };
        OutputSettings& output = entry.output;
        const bool had_any = !output.is_empty();
        // What all inputs share is made anew, from all of them.
        std::vector<SinkSettings> to_make;
        std::ranges::copy_if(output.sinks, std::back_inserter(to_make), [&](const SinkSettings& sink) {
            return sink.member || !stays(sink.path, sink.content);
        });
        output.sinks = std::move(to_make);
        if (!output.summary.empty() && stays(output.summary)) output.summary.clear();
        output.overwrite = true;
        entry.is_complete = had_any && output.is_empty();
    }

    void warn_of_the_rest() const {
        if (outdated_ > most_warnings)
            log_.warn(fmt::format("{} more outputs came from another input, chain or options",
                                  outdated_ - most_warnings));
    }

private:
    static constexpr int most_warnings = 10;

    /// Throws `Error` for an output that is to hide something, unless its record shows that it does.
    bool may_stay(const fs::path& path, bool has_to_hide, const RunSettings& settings, Entry& entry) {
        if (path == "-" || is_present(marker_of(path))) return false;
        const auto files = existing_files(path, settings.output.is_sequence(path), *plan_.context.sequences);
        if (std::error_code ignored; files.empty() || !is_regular_file(destination_of(files[0]), ignored))
            return false;

        const auto recorded = provenance_of(destination_of(settings.output.first_file_of(path)));
        // Without a record it may be anybody's work, and so is not replaced either.
        if (!recorded && has_to_hide)
            throw Error(path.string() +
                        " has no record of what made it, so it may show what is to be hidden; remove it");
        const std::string_view difference =
            recorded ? recorded->difference_from(provenance_for(path, settings, recorded->version)) : "";
        if (difference.empty()) return true;
        entry.is_outdated = true;
        if (resume_ == Resume::refresh) return false;
        if (has_to_hide)
            throw Error(
                fmt::format("{} came from {}, so it may show what is to be hidden; --refresh makes it again",
                            path.string(), difference));
        if (++outdated_ <= most_warnings)
            log_.warn(fmt::format("{} is complete, but came from {}; --refresh makes it again", path.string(),
                                  difference));
        return true;
    }

    Provenance provenance_for(const fs::path& path, const RunSettings& settings, int version) {
        if (input_digest_.empty()) input_digest_ = input_digest(settings.input, *plan_.context.sequences);
        if (digested_chain_ != settings.chain || digested_edits_ != settings.edits) {
            digested_chain_ = settings.chain;
            digested_edits_ = settings.edits;
            chain_digest_ = chain_digest(settings.chain, settings.edits);
        }
        const SinkSettings* sink = settings.output.sink_at(path);
        return {input_digest_, chain_digest_,
                version == 1 ? options_digest_1(settings.input, settings.chain, sink)
                             : options_digest(settings.input, sink)};
    }

    const Plan& plan_;
    Resume resume_;
    const Log& log_;
    std::optional<Chain> digested_chain_;
    std::optional<review::Edits> digested_edits_;
    std::string input_digest_, chain_digest_;
    int outdated_ = 0;
};

}  // namespace

void leave_out_complete_outputs(Plan& plan, Resume resume) {
    Resumer resumer(plan, resume);
    for (Entry& entry : plan.entries) {
        try {
            if (!entry.failure && !entry.output.carries_on) resumer.trim(entry);
        } catch (const Error&) {
            entry.failure = std::current_exception();
        }
    }
    resumer.warn_of_the_rest();
}

}  // namespace framelane::batch
