// One HTML page with totals, charts and maps. It is written again and again during a run, so that one which
// never ends has it too.
#include <future>

#include "kernels/error.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/journal/journaled.hpp"
#include "pipeline/output/report/page.hpp"
#include "pipeline/output/report/scene_map.hpp"
#include "pipeline/output/shared_outputs.hpp"

namespace framelane {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::seconds renewal(30);

class ReportFile final : public SharedSinkState {
public:
    ReportFile(std::filesystem::path path, OutputFiles& files) : path_(std::move(path)), files_(files) {}

    /// For a page that shows what no journal has, and so could not be made again.
    void make_way() const {
        if (!written_at_) files_.make_way(path_);
    }

    void set(size_t number, report::Section section) {
        sections_[number] = std::move(section);
        is_stale_ = true;
        // Many inputs would otherwise write it many times over.
        if (!written_at_ || Clock::now() - *written_at_ > renewal / 2) finish();
    }

    void finish() override {
        if (!is_stale_) return;
        if (written_at_)
            replace_file(path_, report::page_html(sections_));
        else
            files_.replace(path_, report::page_html(sections_));
        written_at_ = Clock::now();
        is_stale_ = false;
    }

private:
    std::filesystem::path path_;
    const OutputFiles& files_;
    std::map<size_t, report::Section> sections_;
    std::optional<Clock::time_point> written_at_;
    bool is_stale_ = false;
};

}  // namespace

class ReportWriter final : public Sink, public Journaled {
public:
    static constexpr Content content = Content::report;
    static std::vector<std::string_view> extensions() { return {".html", ".htm"}; }
    static SinkOptions options() { return options_of<PeriodSettings>(); }

    static void check_settings(const SinkSettings& settings) {
        if (settings.is_pipe())
            throw UsageError("a report must be a file, because it is rewritten as the run goes on");
    }

    explicit ReportWriter(const SinkContext& context)
        : input_(context.input.name),
          number_(context.settings.member.value_or(BatchInputId{}).number),
          backend_(context.backend.fork()),
          exporter_(*backend_, false),
          history_(context.settings.get<PeriodSettings>().every.value_or(1)),
          file_(context) {}

    void write(Frame& frame) override {
        history_.add(frame.source(), frame.counter_states);
        if (has_scene()) {
            scene_.backdrop.add(frame, exporter_);
            scene_.traces.add(frame);
            scene_.size = frame.source().size;
            scene_.outlines = frame.outlines;
        }
        idle();
    }

    void record(const SceneEvent& event) override { history_.add(event); }

    /// A live input cannot wait for the page, so that is made from copies, on another thread.
    void idle() override {
        if (history_.frames == 0 || Clock::now() < due_) return;
        due_ = Clock::now() + renewal;
        if (writing_.valid()) writing_.get();
        writing_ = std::async(std::launch::async,
                              [this, history = history_, scene = scene_] { publish(history, scene); });
    }

    void finish(const std::stop_token& /*abort_token*/) override {
        if (writing_.valid()) writing_.wait();  // If that failed, this page either mends it or fails too.
        if (history_.frames > 0) publish(history_, scene_);
        file_.finish();
    }

    nlohmann::json state() override {
        return {{"history", history_.state()}, {"traces", scene_.traces.state()}};
    }

    void restore(const nlohmann::json& state, std::span<const JournalEntry> since) override {
        // A journal counts only while one of its outputs is there, so the first page does not wait.
        due_ = Clock::now();
        if (state.is_null()) return file_.use([](const ReportFile& file) { file.make_way(); });
        history_.restore(state.at("history"));
        scene_.traces.restore(state.at("traces"));
        for (const JournalEntry& entry : since)
            std::visit([&](const auto& item) { history_.add(item); }, entry);
    }

private:
    /// A page with the pictures of a whole archive would not open.
    bool has_scene() const {
        constexpr size_t most_scenes = 50;
        return number_ <= most_scenes;
    }

    void publish(const report::History& history, const report::Scene& scene) {
        report::Section section = report::section_for(
            input_, history, scene.size.area() > 0 ? report::scene_html(scene, number_) : "");
        file_.use([&](ReportFile& file) { file.set(number_, std::move(section)); });
    }

    std::string input_;
    size_t number_;
    std::unique_ptr<Backend> backend_;
    FrameExporter exporter_;
    report::History history_;
    report::Scene scene_;
    SharedSink<ReportFile> file_;
    Clock::time_point due_ = Clock::now() + renewal / 6;
    std::future<void> writing_;
};

template const SinkType& sink_type_of<ReportWriter>();

}  // namespace framelane
