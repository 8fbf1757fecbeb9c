// Events as JSON Lines or CSV.
#include <set>
#include <utility>

#include "pipeline/base/text.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/events/event_sender.hpp"
#include "pipeline/output/events/line_sink.hpp"

namespace framelane {
namespace {

bool is_csv(const SinkSettings& settings) {
    return lowercase(settings.path.extension().string()) == ".csv";
}

LineFile::Format format_for(const SinkContext& context) {
    if (!is_csv(context.settings)) return {"", "events"};
    LineFile::Format format{event_csv_header(EventColumns::plain), "events",
                            event_csv_header(EventColumns::with_evidence)};
    // A site's cameras share their file, so it has the columns that any of them may come to need.
    if (context.run.has_evidence() || context.run.is_site_camera)
        std::swap(format.header, format.other_header);
    return format;
}

EventColumns columns_of(const LineFile& file) {
    return file.header() == event_csv_header(EventColumns::plain) ? EventColumns::plain
                                                                  : EventColumns::with_evidence;
}

class EventPipe final : public Transport {
public:
    explicit EventPipe(const SinkContext& context) : path_(context.settings.path) {}

    bool deliver(const Message& message, const std::stop_token& stop) override {
        keep_alive(stop);
        pipe_->write(message.text + "\n");
        return true;
    }

    bool keep_alive(const std::stop_token& stop) override {
        if (!pipe_) pipe_ = open_pipe(path_, stop);
        return true;
    }

private:
    std::filesystem::path path_;
    std::optional<RecordFile> pipe_;
};

}  // namespace

class EventWriter final : public LineSink {
public:
    static constexpr Content content = Content::events;
    static std::vector<std::string_view> extensions() { return {".jsonl", ".csv"}; }

    /// A pipe's reader may be slow, and must not hold up a live input.
    static std::unique_ptr<Sink> make(const SinkContext& context) {
        if (context.input.live && context.settings.is_pipe() && !is_csv(context.settings))
            return std::make_unique<EventSender<EventPipe>>(context);
        return std::make_unique<EventWriter>(context);
    }

    explicit EventWriter(const SinkContext& context)
        : LineSink(context, format_for(context)),
          context_(context),
          input_(context.input.name),
          is_csv_(is_csv(context.settings)) {}

    void record(const SceneEvent& event) override {
        use_file([&](LineFile& file) {
            file.write(line_for(event, input_, file));
            if (is_csv_ && context_.run.has_evidence() && columns_of(file) == EventColumns::plain &&
                !std::exchange(has_warned_, true))
                context_.log.warn(
                    context_.settings.name() +
                    " was begun without columns for clips and snapshots; move it away to get them");
        });
    }

    nlohmann::json state() override { return {{"input", input_}, {"size", flushed_size()}}; }

    /// Adds the events that had not reached the file.
    void restore(const nlohmann::json& state, std::span<const JournalEntry> since) override {
        use_file([&](LineFile& file) {
            // A file that has shrunk was rotated, and those events went with it.
            if (since.empty() || file.size() < state.at("size").get<int64_t>()) return;
            const std::string text = file.lines_from(state.at("size"));
            const std::vector<std::string_view> lines = whole_lines_in(text);
            const std::set<std::string_view> written(lines.begin(), lines.end());
            for (const JournalEntry& entry : since)
                if (const auto* event = std::get_if<SceneEvent>(&entry))
                    if (const std::string line = line_for(*event, state.at("input"), file);
                        !written.contains(line))
                        file.write(line);
        });
    }

private:
    std::string line_for(const SceneEvent& event, const std::string& input, const LineFile& file) const {
        return is_csv_ ? event_csv(event, input, columns_of(file)) : event_json(event, input) + "\n";
    }

    SinkContext context_;
    std::string input_;
    bool is_csv_, has_warned_ = false;
};

template const SinkType& sink_type_of<EventWriter>();

}  // namespace framelane
