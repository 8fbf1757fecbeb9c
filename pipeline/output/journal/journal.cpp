#include "pipeline/output/journal/journal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <utility>

#include "kernels/error.hpp"
#include "pipeline/base/user_folders.hpp"
#include "pipeline/libav/digest.hpp"

namespace framelane {
namespace {

bool is_file(const SinkSettings& sink) {
    return !is_address(sink.path) && !sink.is_pipe();
}

/// It lies beside an output, so that it moves with that. Without any, it is among the user's own state.
std::filesystem::path journal_for(const SinkSettings& sink, const std::string& input) {
    if (is_address(sink.path))
        return state_folder() / "journals" / (Digest().add(sink.name()).add(input).finish() + ".journal");
    return sink.path.parent_path() / fmt::format(".{}{}.journal", sink.path.filename().string(),
                                                 sink.member ? "." + sink.member->name : "");
}

/// Outputs may have been added or put in another order since, so any of them may have it.
std::filesystem::path find_journal(std::span<const Journal::Client> clients, const std::string& input) {
    for (const Journal::Client& client : clients)
        if (auto path = journal_for(*client.settings, input); is_file(*client.settings) && is_present(path))
            return path;
    const auto file =
        std::ranges::find_if(clients, [](const auto& client) { return is_file(*client.settings); });
    return journal_for(*(file != clients.end() ? *file : clients.front()).settings, input);
}

std::string key_of(const SinkSettings& sink) {
    return is_address(sink.path) ? sink.name() : sink.path.filename().string();
}

}  // namespace

Journal::Journal(std::vector<Client> clients, const std::string& input, OutputFiles& files, bool had_files,
                 Log log)
    : clients_(std::move(clients)), log_(std::move(log)), path_(find_journal(clients_, input)) {
    for (const Client& client : clients_)
        if (is_file(*client.settings)) outputs_.push_back(client.sink->file_to_sync(client.settings->path));
    // Whoever deletes every output means to start afresh.
    const auto is_there = [](const Client& client) {
        return is_file(*client.settings) && is_present(client.settings->path);
    };
    const bool are_deleted = !outputs_.empty() && (!had_files || std::ranges::none_of(clients_, is_there));
    if (!files.continues(path_) || are_deleted) discard(clients_, input);
    try {
        restore();
    } catch (const nlohmann::json::exception&) {
        throw Error(path_.string() + ": it is damaged; remove it to go on without the open period's figures");
    }
    checkpoint();
}

void Journal::discard(std::span<const Client> clients, const std::string& input) {
    std::error_code ignored;
    for (const Client& client : clients) remove(journal_for(*client.settings, input), ignored);
}

void Journal::restore() {
    JournalContent content;
    try {
        std::ifstream lines(path_);
        if (!lines && is_present(path_)) throw Error("it cannot be read");
        content = read_journal(lines);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}; remove it to go on without the open period's figures",
                                path_.string(), error.what()));
    }
    if (content.checkpoint.contains("presence")) presence_.restore(content.checkpoint.at("presence"));
    for (const JournalEntry& entry : content.entries) presence_.add(entry);
    for (const Client& client : clients_) {
        const nlohmann::json& state = content.checkpoint["outputs"][key_of(*client.settings)];
        client.sink->restore(state,
                             std::span(content.entries).first(state.is_null() ? 0 : content.entries.size()));
    }
}

void Journal::checkpoint() {
    end_stretch();
    // A report's state takes some milliseconds to write, and the disk may keep the frames waiting too.
    checkpoint_due_ = Clock::now() + std::chrono::minutes(5);
    entries_ = 0;
    try {
        nlohmann::json checkpoint{{"presence", presence_.state()}};
        for (const Client& client : clients_)
            checkpoint["outputs"][key_of(*client.settings)] = client.sink->state();
        for (const std::filesystem::path& output : outputs_) sync_to_disk(output);
        replace_file(path_, checkpoint_line(std::move(checkpoint)));
        file_ = RecordFile::open(path_);
        lseek(file_->descriptor(), 0, SEEK_END);
    } catch (const DiskFull&) {
        checkpoint_due_ = Clock::now() + std::chrono::seconds(5);  // The entries so far still hold.
    } catch (const Error& error) {
        // A service may have no home folder, and its alerts must not depend on one.
        if (!outputs_.empty()) throw;
        if (!std::exchange(has_warned_, true))
            log_.warn(fmt::format("{}, so the figures will not go on after a restart", error.what()));
    }
}

void Journal::add(const SceneEvent& event) {
    end_stretch();
    append(event);
    has_unsynced_event_ = true;
}

void Journal::add(const Frame& frame) {
    const SourceFrame& source = frame.source();
    const auto second_of = [](ClockTime clock) { return std::chrono::floor<std::chrono::seconds>(clock); };
    const auto are_alike = [](const CounterState& one, const CounterState& other) {
        return one.stage_id == other.stage_id && one.inside == other.inside;
    };
    const ClockTime clock = source.clock.value();
    if (second_of(clock) != second_of(stretch_.clock) ||
        !std::ranges::equal(frame.counter_states, stretch_.counter_states, are_alike))
        end_stretch();
    stretch_ = {stretch_.frames + 1, source.index, source.time, source.duration, clock, frame.counter_states};
    keep_alive();
}

void Journal::idle() {
    end_stretch();
    keep_alive();
}

void Journal::end_stretch() {
    if (stretch_.frames > 0) append(stretch_);
    stretch_.frames = 0;
}

void Journal::append(const JournalEntry& entry) {
    presence_.add(entry);
    ++entries_;
    try {
        if (file_) file_->write(entry_line(entry));
    } catch (const DiskFull& error) {
        pause_for(error);
    }
}

/// A gap would make later entries wrong, so only a checkpoint can follow.
void Journal::pause_for(const DiskFull& error) {
    file_.reset();
    checkpoint_due_ = Clock::now() + std::chrono::seconds(5);
    if (!std::exchange(has_warned_, true))
        log_.warn(fmt::format("{}; until there is room, a kill would lose the latest counts", error.what()));
}

void Journal::keep_alive() {
    constexpr int64_t most_entries = 20'000;
    if (Clock::now() >= checkpoint_due_ || entries_ >= most_entries) checkpoint();
    // A memory card wears out, so a quiet scene is synced less often.
    if (Clock::now() - synced_at_ < std::chrono::milliseconds(has_unsynced_event_ ? 500 : 10'000)) return;
    if (syncing_.valid() && syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    synced_at_ = Clock::now();
    has_unsynced_event_ = false;
    syncing_ = std::async(std::launch::async, [this] {
        log_.warn_if_fails([&] {
            sync_to_disk(path_);
            for (const std::filesystem::path& output : outputs_) sync_to_disk(output);
        });
    });
}

}  // namespace framelane
