// Events in an SQLite file. docs/formats.md describes its table.
#pragma once

#include <filesystem>
#include <span>

#include "pipeline/frame/scene_event.hpp"

struct sqlite3;

namespace framelane {

struct StoredEvent {
    int64_t id = 0;
    std::string camera, json;
    bool is_redacted = false;
};

/// What is left empty matches everything.
struct EventQuery {
    std::string camera, type;
    std::optional<ClockTime> since;
    std::optional<int64_t> id;
    std::optional<int64_t> before;  ///< The id of the last event of the page before.
    int limit = 100;
};

/// One connection, for one thread at a time. Each call throws `Error`, or `DiskFull` where a later try may
/// succeed.
class EventStore {
public:
    enum class Access : uint8_t { read, write };

    /// For writing, it makes the file and its table if they are missing.
    EventStore(std::filesystem::path path, Access access);

    /// An event that is there already is passed over.
    void add(const std::string& camera, std::span<const SceneEvent> events);
    /// It takes a few at a time, so that nobody waits long. Returns whether more are left.
    bool remove_before(const std::string& camera, ClockTime time);
    /// The newest come first.
    std::vector<StoredEvent> find(const EventQuery& query) const;

private:
    class Statement;

    int check_status(int status) const;
    void execute(const std::string& sql) const;

    std::filesystem::path path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
    bool has_table_ = false;
};

}  // namespace framelane
