#include "pipeline/output/events/event_store.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "pipeline/base/record_file.hpp"
#include "pipeline/output/events/event_text.hpp"

namespace framelane {
namespace {

constexpr int store_version = 1, application_id = 0x46724c6e;

/// Each way of asking has an index that is in the order of the answer.
constexpr const char* store_schema = R"(
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT, camera TEXT NOT NULL, type TEXT NOT NULL, clock INTEGER NOT NULL,
        stage TEXT NOT NULL, track INTEGER NOT NULL, redacted INTEGER NOT NULL, json TEXT NOT NULL);
    CREATE UNIQUE INDEX by_camera_and_type ON events (camera, type, clock, stage, track);
    CREATE INDEX by_camera ON events (camera, clock);
    CREATE INDEX by_type ON events (type, clock);
    CREATE INDEX by_clock ON events (clock);)";

int64_t microseconds_of(ClockTime time) {
    return time.time_since_epoch().count();
}

}  // namespace

class EventStore::Statement {
public:
    using Value = std::variant<int64_t, std::string>;

    Statement(const EventStore& store, const std::string& sql, const std::vector<Value>& values = {})
        : store_(store) {
        sqlite3_stmt* made = nullptr;
        store.check_status(sqlite3_prepare_v2(store.database_.get(), sql.c_str(), -1, &made, nullptr));
        statement_.reset(made);
        for (int place = 1; const Value& value : values) {
            const auto* text = std::get_if<std::string>(&value);
            store.check_status(text != nullptr
                                   ? sqlite3_bind_text(made, place, text->data(),
                                                       static_cast<int>(text->size()), SQLITE_TRANSIENT)
                                   : sqlite3_bind_int64(made, place, std::get<int64_t>(value)));
            ++place;
        }
    }

    bool next_row() { return store_.check_status(sqlite3_step(statement_.get())) == SQLITE_ROW; }
    int64_t number(int column) const { return sqlite3_column_int64(statement_.get(), column); }
    std::string text(int column) const {
        const auto* letters = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
        return letters != nullptr ? letters : "";
    }

private:
    const EventStore& store_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

EventStore::EventStore(std::filesystem::path path, Access access)
    : path_(std::move(path)), database_(nullptr, sqlite3_close) {
    const bool writes = access == Access::write;
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(absolute(path_).c_str(), &opened,
                                       SQLITE_OPEN_READWRITE | (writes ? SQLITE_OPEN_CREATE : 0), nullptr);
    database_.reset(opened);
    check_status(status);
    // Frames wait for a writer, so that one tries again later instead.
    sqlite3_busy_timeout(opened, writes ? 0 : 2000);
    {
        Statement facts(*this,
                        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) FROM "
                        "pragma_application_id, pragma_user_version");
        facts.next_row();
        has_table_ = facts.number(2) > 0;
        if (has_table_ && facts.number(0) != application_id)
            throw Error(path_.string() + " is another program's database; name another file");
        if (facts.number(1) > store_version) throw Error(path_.string() + " is of a later release");
    }
    if (!writes) return;
    execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST");
    if (!has_table_)
        execute(fmt::format("BEGIN; {} PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                            store_schema, application_id, store_version));
    has_table_ = true;
}

int EventStore::check_status(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
    const std::string message =
        fmt::format("cannot use {}: {}", path_.string(), sqlite3_errmsg(database_.get()));
    if (status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_BUSY) throw DiskFull(message);
    throw Error(message);
}

void EventStore::execute(const std::string& sql) const {
    check_status(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void EventStore::add(const std::string& camera, std::span<const SceneEvent> events) {
    try {
        execute("BEGIN IMMEDIATE");
        for (const SceneEvent& event : events)
            Statement(
                *this,
                "INSERT OR IGNORE INTO events (camera, type, clock, stage, track, redacted, json) VALUES (?, "
                "?, ?, ?, ?, ?, ?)",
                {camera, std::string(event.type_name()),
                 microseconds_of(event.clock.value_or(seconds_after({}, event.time))), event.stage_id,
                 event.track.value_or(-1), int64_t{event.is_redacted ? 1 : 0}, event_json(event, camera)})
                .next_row();
        execute("COMMIT");
    } catch (const Error&) {
        sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

bool EventStore::remove_before(const std::string& camera, ClockTime time) {
    constexpr int64_t at_once = 200;
    Statement(*this,
              "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE camera = ? AND clock < ? LIMIT ?)",
              {camera, microseconds_of(time), at_once})
        .next_row();
    return sqlite3_changes(database_.get()) == at_once;
}

std::vector<StoredEvent> EventStore::find(const EventQuery& query) const {
    if (!has_table_) return {};
    std::string sql = "SELECT id, camera, json, redacted FROM events WHERE true";
    std::vector<Statement::Value> values;
    const auto require = [&](const char* condition, const std::vector<Statement::Value>& own) {
        sql += fmt::format(" AND {}", condition);
        values.insert(values.end(), own.begin(), own.end());
    };
    if (!query.camera.empty()) require("camera = ?", {query.camera});
    if (!query.type.empty()) require("type = ?", {query.type});
    if (query.since) require("clock >= ?", {microseconds_of(*query.since)});
    if (query.id) require("id = ?", {*query.id});
    if (query.before) {
        // That event may have been deleted since.
        Statement last(*this, "SELECT clock FROM events WHERE id <= ? ORDER BY id DESC LIMIT 1",
                       {*query.before});
        if (!last.next_row()) return {};
        require("clock <= ? AND (clock < ? OR id < ?)", {last.number(0), last.number(0), *query.before});
    }
    values.emplace_back(int64_t{query.limit});
    std::vector<StoredEvent> events;
    for (Statement rows(*this, sql + " ORDER BY clock DESC, id DESC LIMIT ?", values); rows.next_row();)
        events.push_back({rows.number(0), rows.text(1), rows.text(2), rows.number(3) != 0});
    return events;
}

}  // namespace framelane
