#pragma once

#include <future>

#include "pipeline/output/journal/journaled.hpp"
#include "pipeline/output/journal/presence.hpp"
#include "pipeline/output/output_settings.hpp"

namespace framelane {

/// A write-ahead log of one live input's counts. Each event goes here before any sink gets it, so wherever a
/// run is killed, the next one can make all outputs agree again.
class Journal {
public:
    struct Client {
        const SinkSettings* settings;
        Journaled* sink;
    };

    /// Restores the clients, unless the run starts afresh. The outputs have begun, and `had_files` says
    /// whether any was there before that. Throws `Error`.
    Journal(std::vector<Client> clients, const std::string& input, OutputFiles& files, bool had_files,
            Log log);

    /// The journal of outputs that have been replaced must not be taken for theirs.
    static void discard(std::span<const Client> clients, const std::string& input);

    const Presence& presence() const { return presence_; }

    /// Call it before the sinks get the event.
    void add(const SceneEvent& event);
    /// Call it after the sinks have had the frame.
    void add(const Frame& frame);
    /// Call it each second without a frame.
    void idle();
    /// Replaces the entries by the clients' states.
    void checkpoint();

private:
    using Clock = std::chrono::steady_clock;

    void restore();
    void end_stretch();
    void append(const JournalEntry& entry);
    void keep_alive();
    void pause_for(const DiskFull& error);

    std::vector<Client> clients_;
    Log log_;
    std::filesystem::path path_;
    std::vector<std::filesystem::path> outputs_;
    std::optional<RecordFile> file_;
    Presence presence_;
    Stretch stretch_;
    int64_t entries_ = 0;
    bool has_unsynced_event_ = false, has_warned_ = false;
    Clock::time_point checkpoint_due_, synced_at_;
    std::future<void> syncing_;
};

}  // namespace framelane
