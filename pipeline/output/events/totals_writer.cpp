// CSV with a row for each period, stage and label, written as each period ends.
#include <fmt/format.h>

#include <utility>

#include "pipeline/base/csv.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/events/event_text.hpp"
#include "pipeline/output/events/line_file.hpp"
#include "pipeline/output/results/value_text.hpp"
#include "pipeline/output/totals.hpp"

namespace framelane {

class TotalsWriter final : public Sink {
public:
    static constexpr Content content = Content::totals;
    static std::vector<std::string_view> extensions() { return {".csv"}; }

    explicit TotalsWriter(const SinkContext& context)
        : input_(context.input.name), every_(context.settings.every.value_or(15 * 60)), file_(context) {}

    void write(Frame& frame) override {
        constexpr std::string_view header =
            "start,stage,label,forward,backward,entered,peak,mean_seconds,left,frames,input,local_time,"
            "version\n";
        if (!std::exchange(has_begun_, true)) file_.use([&](LineFile& file) { file.begin(header); });
        enter(period_at(frame.source().time, frame.source().clock));
        totals_.add(frame.gauges);
    }

    void record(const SceneEvent& event) override {
        if (event.type == SceneEvent::Type::offline) offline_ = {event.clock.value(), clock_now()};
        if (event.type == SceneEvent::Type::online) offline_.reset();
        if (event.stage_id.empty()) return;
        enter(period_at(event.time, event.clock));
        totals_.add(event);
    }

    /// A period also ends while the camera is offline.
    void idle() override {
        if (offline_ && period_at(0, offline_->by_input + (clock_now() - offline_->by_us)) != period_)
            end_period();
    }

    void finish(const std::stop_token& /*hurry*/) override {
        end_period();
        file_.finish();
    }

private:
    struct Period {
        double start = 0;  ///< In `period_seconds`.
        std::optional<int> utc_offset;

        bool operator==(const Period&) const = default;
    };

    /// When the camera went offline. The two clocks differ if the user has set the input's.
    struct Offline {
        ClockTime by_input, by_us;
    };

    /// When summer time ends, an hour comes twice, and its periods with it. A longer period just grows.
    Period period_at(double time, const std::optional<ClockTime>& clock) const {
        Period period{std::floor(period_seconds(time, clock) / every_) * every_};
        if (!clock) return period;
        period.utc_offset = utc_offset_at(*clock);
        if (every_ > 3600) period.utc_offset = utc_offset_at(start_of(period));
        return period;
    }

    static ClockTime start_of(const Period& period) {
        return seconds_after({}, period.start - *period.utc_offset);
    }

    void enter(const Period& period) {
        if (period_ != period) end_period();
        period_ = period;
    }

    void end_period() {
        if (!period_) return;
        std::string rows;
        for (const StageTotals& stage : totals_.stages()) {
            if (stage.by_label.empty()) rows += row(stage, "", {});
            for (const auto& [label, figures] : stage.by_label) rows += row(stage, label, figures);
        }
        period_.reset();
        totals_.clear();
        file_.use([&](LineFile& file) { file.write(rows); });
    }

    std::string row(const StageTotals& stage, const std::string& label, const Figures& figures) const {
        const bool has_clock = period_->utc_offset.has_value();
        const std::optional<double> mean = figures.mean_seconds();
        return fmt::format(
            "{},{},{},{},{},{},{},{},{},{},{},{},{}\n",
            has_clock ? iso_text(start_of(*period_), false) : results::time_text(period_->start),
            csv_text(stage.stage_id), csv_text(label), figures.forward, figures.backward, figures.entered,
            figures.peak, mean ? results::time_text(*mean) : "", figures.left, stage.frames, csv_text(input_),
            has_clock ? local_text(period_->start, spreadsheet_time) : "", events_version);
    }

    std::string input_;
    double every_;
    Joint<LineFile> file_;
    Totals totals_;
    std::optional<Period> period_;
    std::optional<Offline> offline_;
    bool has_begun_ = false;
};

template const SinkType& sink_type_of<TotalsWriter>();

}  // namespace framelane
