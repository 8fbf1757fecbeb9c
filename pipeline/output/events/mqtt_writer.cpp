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
    static std::vector<std::string_view> extensions() { return {"mqtt://", "mqtts://"}; }
    static SinkOptions options() { return options_of<NetworkSettings>(); }
    static void check_settings(const SinkSettings& settings) { MqttBroker::topic_of(settings); }

    explicit MqttWriter(const SinkContext& context) : EventSender(context) {
        using namespace std::string_literals;
        if (context.run.has_snapshots)
            announce("image", "snapshot",
                     {{"name", "snapshot"s},
                      {"image_topic", target_.own_topic("snapshot")},
                      {"image_encoding", "b64"s},
                      {"content_type", "image/jpeg"s}});
        if (!context.run.is_site_camera) return;
        announce("binary_sensor", "connection",
                 {{"name", "connection"s},
                  {"state_topic", target_.status_topic()},
                  {"device_class", "connectivity"s},
                  {"payload_on", "online"s},
                  {"payload_off", "offline"s}});
        for (const std::string fault : {"frozen", "covered"}) {
            announce("binary_sensor", fault,
                     {{"name", fault},
                      {"state_topic", target_.own_topic(fault)},
                      {"device_class", "problem"s},
                      {"availability_topic", target_.status_topic()}});
            target_.retain(target_.own_topic(fault), "OFF");
        }
    }

    void write(Frame& frame) override {
        target_.retain(target_.status_topic(), "online");
        for (const CounterState& counter_state : frame.counter_states) {
            const std::string topic = target_.own_topic((counter_state.is_zone ? "zones/" : "lines/") +
                                                        plain_name(counter_state.stage_id));
            const Record figures = figures_of(counter_state);
            target_.retain(topic, results::json_object(figures));
            for (const Field& figure : figures)
                if (announced_.emplace(counter_state.stage_id, figure.name).second)
                    announce(counter_state, figure, topic);
        }
        EventSender::write(frame);
    }

    void record(const SceneEvent& event) override {
        if (event.type == SceneEvent::Type::offline) target_.retain(target_.status_topic(), "offline");
        for (const std::string fault : {"frozen", "covered"})
            if (event.type_name().ends_with(fault))
                target_.retain(target_.own_topic(fault), event.type_name() == fault ? "ON" : "OFF");
        counted_.add(event);
        EventSender::record(event);
        if (!event.snapshot.empty()) target_.offer_picture(event.snapshot);
    }

    nlohmann::json state() override { return counted_; }

    void restore(const nlohmann::json& state, std::span<const JournalEntry> since) override {
        if (!state.is_null()) state.get_to(counted_);
        for (const JournalEntry& entry : since)
            if (const auto* event = std::get_if<SceneEvent>(&entry)) counted_.add(*event);
        earlier_ = counted_;
    }

private:
    Record figures_of(const CounterState& counter_state) const {
        if (!counter_state.is_zone) {
            const StageTotals* line = earlier_.find(counter_state.stage_id);
            const Counts earlier = line != nullptr ? line->all : Counts{};
            return {{"forward", earlier.forward + counter_state.forward},
                    {"backward", earlier.backward + counter_state.backward}};
        }
        Record figures{{"occupancy", counter_state.occupancy()}};
        if (counter_state.is_crowded) figures.push_back({"crowded", *counter_state.is_crowded});
        return figures;
    }

    void announce(const CounterState& counter_state, const Field& figure, const std::string& topic) {
        const bool is_flag = std::holds_alternative<bool>(figure.value);

        const std::string entity = fmt::format("{}_{}", plain_name(counter_state.stage_id), figure.name);
        Record config{{"name", fmt::format("{} {}", counter_state.stage_id, figure.name)},

                      {"state_topic", topic},
                      {"value_template",
                       is_flag ? fmt::format("{{{{ 'ON' if value_json.{} else 'OFF' }}}}", figure.name)
                               : fmt::format("{{{{ value_json.{} }}}}", figure.name)},
                      {"availability_topic", target_.status_topic()}};
        if (!is_flag)
            config.push_back(
                {"state_class", std::string(counter_state.is_zone ? "measurement" : "total_increasing")});
        announce(is_flag ? "binary_sensor" : "sensor", entity, std::move(config));
    }

    /// All of one input's entities belong to one device.
    void announce(std::string_view kind, const std::string& entity, Record config) {
        const std::string device = plain_name(target_.own_root());
        config.push_back({"unique_id", fmt::format("framelane_{}_{}", device, entity)});
        const Record maker{{"identifiers", "framelane_" + device},
                           {"name", context_.run.is_site_camera ? context_.input.name : target_.own_root()},
                           {"manufacturer", std::string("Framelane")}};
        std::string json = results::json_object(config);
        json.insert(json.size() - 1, R"(,"device":)" + results::json_object(maker));
        target_.retain(fmt::format("homeassistant/{}/{}/{}/config", kind, device, entity), json);
    }

    std::set<std::pair<std::string, std::string_view>> announced_;
    Totals earlier_, counted_;  // By the runs before this one, and by all.
};

template const SinkType& sink_type_of<MqttWriter>();

}  // namespace framelane
