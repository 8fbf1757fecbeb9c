// Events as JSON Lines or CSV.
#include <utility>

#include "pipeline/base/text.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/events/event_sender.hpp"
#include "pipeline/output/events/line_file.hpp"

namespace framelane {
namespace {

bool is_csv(const SinkSettings& settings) {
    return lowercase(settings.path.extension().string()) == ".csv";
}

class EventPipe final : public Receiver {
public:
    explicit EventPipe(const SinkContext& context) : path_(context.settings.path) {}

    bool deliver(const Parcel& parcel, const std::stop_token& stop) override {
        tend(stop);
        pipe_->write(parcel.text + "\n");
        return true;
    }

    bool tend(const std::stop_token& stop) override {
        if (!pipe_) pipe_ = open_pipe(path_, stop);
        return true;
    }

private:
    std::filesystem::path path_;
    std::optional<RecordFile> pipe_;
};

}  // namespace

class EventWriter final : public Sink {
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
        : input_(context.input.name), is_csv_(is_csv(context.settings)), file_(context) {}

    void write(Frame& /*frame*/) override {
        if (std::exchange(has_begun_, true)) return;
        file_.use([&](LineFile& file) { file.begin(is_csv_ ? event_csv_header() : ""); });
    }

    void record(const SceneEvent& event) override {
        const std::string line = is_csv_ ? event_csv(event, input_) : event_json(event, input_) + "\n";
        file_.use([&](LineFile& file) { file.write(line); });
    }

    void finish(const std::stop_token& /*hurry*/) override { file_.finish(); }

private:
    std::string input_;
    bool is_csv_;
    Joint<LineFile> file_;
    bool has_begun_ = false;
};

template const SinkType& sink_type_of<EventWriter>();

}  // namespace framelane
