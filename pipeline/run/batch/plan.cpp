#include "pipeline/run/batch/plan.hpp"

#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/chain/chain_checks.hpp"
#include "pipeline/chain/preset.hpp"
#include "pipeline/input/folder_listing.hpp"
#include "pipeline/input/sequence.hpp"
#include "pipeline/output/shared_outputs.hpp"
#include "pipeline/review/edits_file.hpp"
#include "pipeline/review/review.hpp"
#include "pipeline/run/batch/carry_on.hpp"
#include "pipeline/run/batch/output_checks.hpp"
#include "pipeline/run/batch/own_edits.hpp"
#include "pipeline/run/batch/resume.hpp"
#include "pipeline/run/headless/placeholders.hpp"

namespace framelane::batch {
namespace {

namespace fs = std::filesystem;

std::vector<Entry> list_entries(std::span<const std::string> inputs, bool keeps_folders, const Log& log) {
    if (std::ranges::count(inputs, "-") > 1) throw UsageError("standard input can be read only once");
    std::vector<Entry> entries;
    for (const std::string& input : inputs) {
        try {
            if (std::error_code ignored; input == "-" || keeps_folders || !fs::is_directory(input, ignored))
                entries.push_back({input});
            else
                for (const fs::path& file : list_inputs(input, log)) entries.push_back({file});
        } catch (const Error&) {
            entries.push_back({.input = input, .failure = std::current_exception()});
        }
    }
    return entries;
}

[[noreturn]] void refuse_clash(const Entry& one, const Entry& other, const fs::path& path) {
    throw UsageError(fmt::format(
        "{} and {} would both write {}; put {{number}} into that name, or {{folder}} if theirs differ",
        display_name(one.input), display_name(other.input), SinkSettings{path}.name()));
}

using Writers = std::map<fs::path, const Entry*>;

/// Frame 11 of "a%d.png" is frame 1 of "a1%d.png".
void refuse_clashing_numbers(const Entry& entry, const fs::path& sequence, const Writers& writers) {
    const auto pattern = numbering_of(sequence);
    if (!pattern || pattern->digits >= 4) return;
    const std::string rest = sequence.filename().string().substr(pattern->prefix.size());
    for (std::string prefix = pattern->prefix; !prefix.empty() && std::isdigit(prefix.back()) != 0;) {
        prefix.pop_back();
        if (const auto other = writers.find(pattern->folder / (prefix + rest)); other != writers.end())
            refuse_clash(*other->second, entry, other->first);
    }
}

void refuse_clashes(std::span<const Entry> entries) {
    Writers writers;
    for (const Entry& entry : entries)
        for (const SinkSettings& sink : entry.output.sinks)
            if (sink.content == Content::pictures && is_address(sink.path))
                if (const auto [first, is_new] = writers.emplace(sink.path, &entry); !is_new)
                    refuse_clash(*first->second, entry, sink.path);
    for (const Entry& entry : entries)
        for (const fs::path& path : entry.output.paths())
            if (const Entry* first = writers.emplace(resolved(path), &entry).first->second; first != &entry)
                refuse_clash(*first, entry, path);
    for (const Entry& entry : entries)
        for (const SinkSettings& sink : entry.output.sinks)
            if (is_sequence(sink)) refuse_clashing_numbers(entry, resolved(sink.path), writers);
}

void refuse_hard_links(std::span<const Entry> entries) {
    std::map<FileIdentity, const Entry*> writers;
    for (const Entry& entry : entries)
        for (const fs::path& path : entry.output.paths()) {
            const auto identity = entry.failure ? std::nullopt : identity_of(path);
            if (identity && writers.emplace(*identity, &entry).first->second != &entry)
                throw UsageError(path.string() + " is a hard link to another input's output; remove it");
        }
}

void protect_inputs(Plan& plan) {
    const auto inputs = std::make_shared<InputFiles>(plan.context.other_inputs);
    for (const Entry& entry : plan.entries) {
        const RunSettings settings = plan.settings_of(entry);
        inputs->add_input(settings.input, *plan.context.sequences);
        inputs->add_chain(settings.chain);
        inputs->add_file(review::edits_beside(entry.input));
    }
    plan.context.other_inputs = inputs;
    const OutputFiles files(true, InputFiles(inputs), plan.context.sequences);
    for (const Entry& entry : plan.entries)
        for (const fs::path& path : entry.output.paths())
            files.refuse_input(path, entry.output.is_sequence(path) && !entry.output.carries_on);
}

/// Marks the outputs that all the entries add to.
void make_members(std::span<Entry> entries, const OutputSettings& patterns) {
    std::set<std::string> taken;
    for (size_t i = 0; i < entries.size(); ++i) {
        BatchInputId member{i + 1, short_name_of(entries[i].input)};
        while (!taken.insert(member.name).second) member.name += fmt::format("_{}", member.number);
        for (size_t j = 0; j < patterns.sinks.size(); ++j)
            if (is_for_all_inputs(patterns.sinks[j])) entries[i].output.sinks[j].member = member;
    }
}

void choose_edits(Entry& entry, const Plan& plan, const Choices& choices) {
    entry.edits = plan.common.edits;
    if (entry.failure || !choices.applies_own_edits) return;
    try {
        entry.edits = with_own_edits(plan.settings_of(entry), plan.context, choices.hands_on_frames);
    } catch (const Error&) {
        entry.failure = std::current_exception();
    }
}

void choose_to_carry_on(Entry& entry, const RunSettings& common, Resume resume) {
    try {
        if (!entry.failure) entry.output.carries_on = carries_on(entry, common, resume);
    } catch (const Error&) {
        return;  // `check` finds that too, unless the outputs are complete.
    }
}

/// Finds the plain mistakes, which need not wait for the GPU to wake or for the entry's turn.
void check(Entry& entry, const Plan& plan) {
    const RunSettings settings = plan.settings_of(entry);
    try {
        require_detector(settings.chain, settings.edits && settings.edits->hides_anything());
        entry.is_stream = !can_be_read_twice(settings.input);
        claim_outputs(settings, plan.context);
    } catch (const UsageError&) {
        throw;
    } catch (const Error&) {
        entry.failure = std::current_exception();
    }
}

/// Claims the files that all the entries add to.
std::shared_ptr<SharedOutputs> claim_shared_outputs(const Plan& plan) {
    const std::vector<Entry>& entries = plan.entries;
    const auto first = std::ranges::find(entries, nullptr, &Entry::failure);
    if (first == entries.end()) return std::make_shared<SharedOutputs>(OutputFiles(false));
    std::multiset<fs::path> names;
    for (const Entry& entry : entries)
        for (const fs::path& path : entry.output.paths()) names.insert(resolved(path));
    // Beside a camera, a file's events would be added twice, or else the camera's would be replaced.
    const auto hold_for_all = [&](bool OutputSettings::* flag) {
        return std::ranges::all_of(entries,
                                   [&](const Entry& entry) { return entry.failure || entry.output.*flag; });
    };
    OutputFiles files(hold_for_all(&OutputSettings::overwrite), InputFiles(plan.context.other_inputs));
    if (hold_for_all(&OutputSettings::carries_on)) files.carry_on(plan.context.log);
    for (const SinkSettings& sink : first->output.sinks) {
        if (!sink.member || is_address(sink.path)) continue;
        names.insert(resolved(sink.path));
        if (names.count(resolved(sink.path)) > 1) throw UsageError(sink.name() + " is named for two outputs");
        files.claim(sink.path);
    }
    return std::make_shared<SharedOutputs>(std::move(files));
}

}  // namespace

RunSettings Plan::settings_of(const Entry& entry) const {
    RunSettings settings{common.input, chain_for(common.chain, entry.input), entry.output, entry.edits};
    settings.input.name = entry.input;
    return settings;
}

std::unique_ptr<Backend> Plan::open_backend(const RunSpec& spec) const {
    std::unique_ptr<Backend> backend = spec.open_backend(context.log);
    if (context.downloads) fetch::provide(common.chain, *backend, *context.downloads);
    return backend;
}

std::string Entry::describe(const std::exception_ptr& error) const {
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& thrown) {
        const std::string prefix = display_name(input) + ": ", reason = thrown.what();
        return reason.starts_with(prefix) ? reason : prefix + reason;
    }
}

void add_entries(Plan& plan, std::span<const std::string> inputs, const Choices& choices) {
    const RunSettings& common = plan.common;
    check_output_names(common.output, plan.context.log);
    std::vector<Entry>& entries = plan.entries =
        list_entries(inputs, common.input.reads_folder, plan.context.log);
    if (entries.size() > 1) require_placeholders(common.output);
    if (const auto& edits = common.edits;
        entries.size() > 1 && edits &&
        (edits->names_people() || !edits->hides.empty() || !edits->mutes.empty()))
        throw UsageError(
            "these edits belong to one video; for several inputs, a file of edits may hold only masks");
    for (size_t i = 0; i < entries.size(); ++i)
        entries[i].output = outputs_for(common.output, entries[i].input, i + 1);
    if (entries.size() > 1) make_members(entries, common.output);
    refuse_clashes(entries);
    for (Entry& entry : entries) choose_edits(entry, plan, choices);
    for (Entry& entry : entries) choose_to_carry_on(entry, common, choices.resume);
    protect_inputs(plan);
    if (choices.resume != Resume::no) leave_out_complete_outputs(plan, choices.resume);
    for (Entry& entry : entries)
        if (!entry.failure && !entry.is_complete) check(entry, plan);
    refuse_hard_links(entries);
}

Plan plan(const RunSpec& spec, RunContext context, bool hands_on_frames) {
    Plan plan{.common = {.input = spec.input, .output = spec.make_outputs()}, .context = std::move(context)};
    const Log& log = plan.context.log;
    const fs::path preset = spec.chain.preset_file();
    // The watcher comes first, so that it misses no save.
    if (spec.chain.watch && !preset.empty()) plan.context.preset_watcher.emplace(spec.chain);
    plan.context.watches_code = spec.chain.watch;
    plan.common.chain = spec.chain.make();
    if (!spec.edits.empty()) {
        plan.common.edits = review::parse_edits(review::read_edits_text(spec.edits), spec.edits).edits;
        if (plan.common.edits->is_empty()) log.note(spec.edits + " holds no edits");
        review::require_hiding(plan.common.chain, *plan.common.edits);
    }
    refuse_uncovering(plan.common.chain);
    check_copying(plan.common, plan.common.chain);
    const auto files_of_settings = std::make_shared<InputFiles>();
    for (const fs::path& file : {preset, spec.chain.job, fs::path(spec.edits)})
        if (!file.empty()) files_of_settings->add_file(file);
    plan.context.other_inputs = files_of_settings;

    const Resume resume = spec.resume ? Resume::yes : Resume::no;
    add_entries(plan, spec.inputs,
                {spec.refresh ? Resume::refresh : resume, !spec.no_edits, hands_on_frames});
    if (!preset.empty()) warn_of_preset_limits(preset, log);
    warn_of_idle_outputs(plan.common.output, plan.common.chain, log);
    plan.context.shared_outputs = claim_shared_outputs(plan);
    return plan;
}

}  // namespace framelane::batch
