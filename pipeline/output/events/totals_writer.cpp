// CSV with a row for each period, stage and label, written as each period ends.
#include <fmt/format.h>

#include <utility>

#include "pipeline/base/csv.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/events/event_text.hpp"
#include "pipeline/output/events/line_sink.hpp"
#include "pipeline/output/results/value_text.hpp"
#include "pipeline/output/totals.hpp"

namespace framelane {

class TotalsWriter final : public LineSink {
public:
    static constexpr Content content = Content::totals;
    static std::vector<std::string_view> extensions() { return {".csv"}; }
    static SinkOptions options() { return options_of<PeriodSettings>(); }

    explicit TotalsWriter(const SinkContext& context)
        : LineSink(
              context,
              {"start,stage,label,forward,backward,entered,peak,mean_seconds,left,frames,input,local_time,"
               "version\n",
               "totals"}),
          input_(context.input.name),
          every_(context.settings.get<PeriodSettings>().every.value_or(15 * 60)) {}

    void write(Frame& frame) override {
        const Period period = period_at(frame.source().time, frame.source().clock);
        const bool is_new = period_ != period;
        enter(period);
        if (std::exchange(may_find_rows_, false) && is_new) take_up_rows();
        totals_.add(frame.counter_states);
        LineSink::write(frame);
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
        LineSink::idle();
    }

    void finish(const std::stop_token& abort_token) override {
        end_period();
        LineSink::finish(abort_token);
    }

    nlohmann::json state() override {
        nlohmann::json state{{"rows_from", rows_from_.value_or(flushed_size())}, {"totals", totals_}};
        if (period_)
            state["period"] = {{"start", period_->start}, {"utc_offset", period_->utc_offset.value()}};
        return state;
    }

    /// The run that was killed may have written some of these periods, so their rows replace those.
    void restore(const nlohmann::json& state, std::span<const JournalEntry> since) override {
        use_file([&](LineFile& file) { may_find_rows_ = file.size() > 0; });
        if (state.is_null()) return;
        const int64_t mark = state.at("rows_from");
        state.at("totals").get_to(totals_);
        if (state.contains("period")) {
            period_ = Period{state.at("period").at("start"), state.at("period").at("utc_offset").get<int>()};
            rows_from_ = mark;
        }
        for (const JournalEntry& entry : since) {
            if (const auto* stretch = std::get_if<Stretch>(&entry)) {
                enter(period_at(stretch->time, stretch->clock));
                for (int64_t frame = 0; frame < stretch->frames; ++frame)
                    totals_.add(stretch->counter_states);
            } else if (const auto& event = std::get<SceneEvent>(entry); !event.stage_id.empty()) {
                record(event);
            }
            if (period_) rows_from_ = mark;
        }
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
        const double origin = period_origin(every_, clock.has_value());
        Period period{origin + std::floor((period_seconds(time, clock) - origin) / every_) * every_};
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

    std::string start_text() const {
        return period_->utc_offset ? iso_text(start_of(*period_), false) : results::time_text(period_->start);
    }

    /// The fields of a row of the open period and this input. Empty for any other line.
    CsvRow own_row(std::string_view line, const std::string& start) const {
        constexpr size_t columns = 13, input_column = 10;
        if (!line.starts_with(start + ",")) return {};
        CsvRow fields = split_fields(line.substr(0, line.find_first_of("\r\n")), ',');
        return fields.size() == columns && without_formula_guard(fields[input_column]) == input_ ? fields
                                                                                                 : CsvRow{};
    }

    /// A run that was stopped within this period has written its part, and the period is to have one set of
    /// rows.
    void take_up_rows() {
        std::string text;
        use_file([&](LineFile& file) { text = file.lines_from(rows_from_.emplace(file.size())); });
        std::map<std::string, StageTotals> stages;
        const std::string start = start_text();
        for (const std::string_view line : whole_lines_in(text)) {
            const CsvRow row = own_row(line, start);
            if (row.empty()) continue;
            const auto number = [&](size_t column) { return field_number(row[column]).value_or(0); };
            const auto count = [&](size_t column) { return std::llround(number(column)); };
            StageTotals& stage = stages[without_formula_guard(row[1])];
            stage.frames = std::max<int64_t>(stage.frames, count(9));
            const Counts figures{count(3), count(4), count(5), count(8), count(6), number(7) * number(8)};
            stage.all.add(figures);
            if (!row[2].empty() ||
                figures.forward + figures.backward + figures.entered + figures.left + figures.peak > 0)
                stage.by_label[without_formula_guard(row[2])].add(figures);
        }
        for (auto& [id, stage] : stages) {
            stage.stage_id = id;
            totals_.add(stage);
        }
    }

    void end_period() {
        if (!period_) return;
        std::string rows;
        for (const StageTotals& stage : totals_.stages()) {
            // An earlier run's chain had it.
            if (stage.frames + stage.all.forward + stage.all.backward + stage.all.entered + stage.all.left ==
                0)
                continue;
            if (stage.by_label.empty()) rows += row(stage, "", {});
            for (const auto& [label, figures] : stage.by_label) rows += row(stage, label, figures);
        }
        const std::string start = start_text();
        period_.reset();
        totals_.clear();
        use_file([&](LineFile& file) {
            const auto is_stale = [&](std::string_view line) { return !own_row(line, start).empty(); };
            if (const auto mark = std::exchange(rows_from_, std::nullopt))
                return file.replace(*mark, is_stale, rows);
            file.write(rows);
        });
    }

    std::string row(const StageTotals& stage, const std::string& label, const Counts& figures) const {
        const bool has_clock = period_->utc_offset.has_value();
        const std::optional<double> mean = figures.mean_seconds();
        return fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{}\n", start_text(), csv_text(stage.stage_id),
                           csv_text(label), figures.forward, figures.backward, figures.entered, figures.peak,
                           mean ? results::time_text(*mean) : "", figures.left, stage.frames,
                           csv_text(input_), has_clock ? local_text(period_->start, spreadsheet_time) : "",
                           events_version);
    }

    std::string input_;
    double every_;
    Totals totals_;
    std::optional<Period> period_;
    std::optional<Offline> offline_;
    std::optional<int64_t> rows_from_;  // Where the file may have rows of the open period already.
    bool may_find_rows_ = false;
};

template const SinkType& sink_type_of<TotalsWriter>();

}  // namespace framelane
