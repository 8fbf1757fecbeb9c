// Events in an SQLite file, from which a site's page reads them.
#include "pipeline/output/define.hpp"
#include "pipeline/output/events/event_store.hpp"
#include "pipeline/output/events/event_text.hpp"
#include "pipeline/output/journal/journaled.hpp"
#include "pipeline/output/shared_outputs.hpp"

namespace framelane {
namespace {

class DatabaseFile final : public SharedSinkState {
public:
    DatabaseFile(const std::filesystem::path& path, OutputFiles& files) {
        // SQLite drops the log of a database that it finds empty.
        if (!files.continues(path)) files.create(path).close();
        store.emplace(path, EventStore::Access::write);
    }

    void finish() override { store.reset(); }

    std::optional<EventStore> store;
};

}  // namespace

class DatabaseWriter final : public Sink, public Journaled {
public:
    static constexpr Content content = Content::events;
    static std::vector<std::string_view> extensions() { return {".sqlite"}; }
    static SinkOptions options() { return options_of<KeepSettings>(); }

    explicit DatabaseWriter(const SinkContext& context)
        : camera_(context.input.name),
          keep_(context.input.live ? context.settings.get<KeepSettings>().seconds : std::nullopt),
          file_(context) {}

    void write(Frame& /*frame*/) override { idle(); }

    void record(const SceneEvent& event) override {
        if (waiting_.size() < most_waiting_events) waiting_.push_back(event);
        if (waiting_.size() == 1) catch_up();
    }

    void idle() override {
        if (Clock::now() >= due_) catch_up();
    }

    void finish(const std::stop_token& /*abort_token*/) override {
        if (!waiting_.empty()) catch_up();
        file_.finish();
    }

    nlohmann::json state() override {
        catch_up();
        return nlohmann::json::object();
    }

    void restore(const nlohmann::json& /*state*/, std::span<const JournalEntry> since) override {
        for (const JournalEntry& entry : since)
            if (const auto* event = std::get_if<SceneEvent>(&entry)) waiting_.push_back(*event);
    }

    /// Closing any descriptor of the database itself would release SQLite's locks on it.
    std::filesystem::path file_to_sync(const std::filesystem::path& output) const override {
        return output.string() + "-wal";
    }

private:
    using Clock = std::chrono::steady_clock;

    void catch_up() {
        due_ = Clock::now() + std::chrono::seconds(1);
        file_.use([&](DatabaseFile& file) {
            if (!waiting_.empty()) file.store->add(camera_, waiting_);
            waiting_.clear();
            if (keep_ && file.store->remove_before(camera_, seconds_after(clock_now(), -*keep_))) due_ = {};
        });
    }

    std::string camera_;
    std::optional<double> keep_;
    SharedSink<DatabaseFile> file_;
    std::vector<SceneEvent> waiting_;  // For room on the disk.
    Clock::time_point due_;
};

template const SinkType& sink_type_of<DatabaseWriter>();

}  // namespace framelane
