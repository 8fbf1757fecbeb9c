#pragma once

#include <set>

#include "pipeline/output/async_sender.hpp"
#include "pipeline/output/events/address.hpp"
#include "pipeline/output/events/host_addresses.hpp"

struct mosquitto;

namespace framelane {

/// A connection to an MQTT broker. An event counts as delivered once the broker has acknowledged it.
class MqttBroker final : public Transport {
public:
    /// It does not connect yet.
    explicit MqttBroker(const SinkContext& context);

    /// Throws `UsageError` if the address names no topic that can be published to.
    static std::string topic_of(const SinkSettings& settings);

    /// Below the address's topic, and in a batch below the input's name too.
    std::string own_topic(std::string_view name) const { return own_root_ + "/" + std::string(name); }
    std::string status_topic() const { return own_topic("status"); }
    const std::string& own_root() const { return own_root_; }

    /// Any thread may call it. Only a topic's latest value is sent, and again on each new connection, since
    /// the broker may have lost it.
    void retain(const std::string& topic, const std::string& value);

    /// Any thread may call it. The latest picture is sent once, in Base64, when no event waits. It is not
    /// retained, since the broker would keep it beyond `--keep`.
    void offer_picture(const std::filesystem::path& file);

    bool deliver(const Message& message, const std::stop_token& stop) override;
    bool keep_alive(const std::stop_token& stop) override;
    void close(const std::stop_token& stop) override;

private:
    using Clock = std::chrono::steady_clock;

    bool uses_tls() const { return address_.scheme == "mqtts"; }
    int port() const { return address_.port.value_or(uses_tls() ? 8883 : 1883); }

    void connect(const std::stop_token& stop);
    void begin_connecting(const std::stop_token& stop);
    HostAddress first_to_answer(const std::vector<HostAddress>& addresses, const std::stop_token& stop) const;
    void send_picture(const std::stop_token& stop);
    void note_loss();
    void set_up_client();
    void publish(const std::string& topic, const std::string& text, bool is_retained,
                 const std::stop_token& stop);
    void await_answer(const std::stop_token& stop);
    void exchange_packets(int wait_ms);
    void check_status(int status);
    [[noreturn]] void give_up(const std::string& reason);

    const SinkSettings& settings_;
    Address address_;
    std::string root_, own_root_;
    /// It is the same in each run of an input and a topic. The broker then ends a dead run's connection, and
    /// publishes its will, before it takes ours.
    std::string client_id_;
    std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
    bool is_answered_ = false;
    std::optional<Clock::time_point> connected_at_;
    bool has_repeated_status_ = false;
    int short_connections_ = 0;  // In a row.
    std::string complaint_;      // What the broker or the library had against the connection.

    std::mutex mutex_;
    std::map<std::string, std::string> retained_;
    std::set<std::string> unsent_;
    std::filesystem::path picture_;
};

}  // namespace framelane
