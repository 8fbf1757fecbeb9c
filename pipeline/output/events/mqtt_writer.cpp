// Events over MQTT, and each line's and zone's present figures in the way that Home Assistant discovers.
#include <fmt/format.h>

#include "pipeline/base/text.hpp"
#include "pipeline/output/define.hpp"
#include "pipeline/output/events/event_sender.hpp"
#include "pipeline/output/events/mqtt_broker.hpp"
#include "pipeline/output/journal/journaled.hpp"
#include "pipeline/output/results/value_text.hpp"

namespace framelane {

class MqttWriter final : public EventSender<MqttBroker>, public Journaled {
public:
    using EventSender::EventSender;
    static std::vector<std::string_view> extensions() { return {"mqtt://", "mqtts://"}; }
    static void check_settings(const SinkSettings& settings) { MqttBroker::topic_of(settings); }

    void write(Frame& frame) override {
        target_.retain(target_.status_topic(), "online");
        for (const Gauge& gauge : frame.gauges) {
            const std::string topic =
                target_.own_topic((gauge.is_zone ? "zones/" : "lines/") + plain_name(gauge.stage_id));
            const Record figures = figures_of(gauge);
            target_.retain(topic, results::json_object(figures));
            for (const Field& figure : figures)
                if (announced_.emplace(gauge.stage_id, figure.name).second) announce(gauge, figure, topic);
        }
        EventSender::write(frame);
    }

    void record(const SceneEvent& event) override {
        if (event.type == SceneEvent::Type::offline) target_.retain(target_.status_topic(), "offline");
        counted_.add(event);
        EventSender::record(event);
    }

    nlohmann::json state() override { return counted_; }

    void restore(const nlohmann::json& state, std::span<const JournalEntry> since) override {
        if (!state.is_null()) state.get_to(counted_);
        for (const JournalEntry& entry : since)
            if (const auto* event = std::get_if<SceneEvent>(&entry)) counted_.add(*event);
        earlier_ = counted_;
    }

private:
    Record figures_of(const Gauge& gauge) const {
        if (!gauge.is_zone) {
            const StageTotals* line = earlier_.find(gauge.stage_id);
            const Figures earlier = line != nullptr ? line->all : Figures{};
            return {{"forward", earlier.forward + gauge.forward},
                    {"backward", earlier.backward + gauge.backward}};
        }
        Record figures{{"occupancy", gauge.occupancy()}};
        if (gauge.is_crowded) figures.push_back({"crowded", *gauge.is_crowded});
        return figures;
    }

    void announce(const Gauge& gauge, const Field& figure, const std::string& topic) {
        const bool is_flag = std::holds_alternative<bool>(figure.value);
        const std::string device = plain_name(target_.own_root());
        const std::string entity = fmt::format("{}_{}", plain_name(gauge.stage_id), figure.name);
        Record config{{"name", fmt::format("{} {}", gauge.stage_id, figure.name)},
                      {"unique_id", fmt::format("framelane_{}_{}", device, entity)},
                      {"state_topic", topic},
                      {"value_template",
                       is_flag ? fmt::format("{{{{ 'ON' if value_json.{} else 'OFF' }}}}", figure.name)
                               : fmt::format("{{{{ value_json.{} }}}}", figure.name)},
                      {"availability_topic", target_.status_topic()}};
        if (!is_flag)
            config.push_back(
                {"state_class", std::string(gauge.is_zone ? "measurement" : "total_increasing")});
        const Record maker{{"identifiers", "framelane_" + device},
                           {"name", target_.own_root()},
                           {"manufacturer", std::string("Framelane")}};
        std::string json = results::json_object(config);
        json.insert(json.size() - 1, R"(,"device":)" + results::json_object(maker));
        target_.retain(fmt::format("homeassistant/{}/{}/{}/config", is_flag ? "binary_sensor" : "sensor",
                                   device, entity),
                       json);
    }

    std::set<std::pair<std::string, std::string_view>> announced_;
    Totals earlier_, counted_;  // By the runs before this one, and by all.
};

template const SinkType& sink_type_of<MqttWriter>();

}  // namespace framelane
