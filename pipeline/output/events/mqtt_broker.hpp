#pragma once

#include <set>

#include "pipeline/output/courier.hpp"
#include "pipeline/output/events/address.hpp"

struct mosquitto;

namespace framelane {

/// A connection to an MQTT broker. An event counts as delivered once the broker has acknowledged it.
class MqttBroker final : public Receiver {
public:
    /// Throws `UsageError` if the address names no topic that can be published to. It does not connect yet.
    explicit MqttBroker(const SinkSettings& settings);

    /// Below the address's topic, and in a batch below the input's name too.
    std::string own_topic(std::string_view name) const { return own_root_ + "/" + std::string(name); }
    std::string status_topic() const { return own_topic("status"); }
    const std::string& own_root() const { return own_root_; }

    /// Any thread may call it. Only a topic's latest value is sent, and again on each new connection, since
    /// the broker may have lost it.
    void retain(const std::string& topic, const std::string& value);

    bool deliver(const Parcel& parcel, const std::stop_token& stop) override;
    bool tend(const std::stop_token& stop) override;
    void close(const std::stop_token& stop) override;

private:
    void connect(const std::stop_token& stop);
    void set_up_client();
    void publish(const std::string& topic, const std::string& text, bool is_retained,
                 const std::stop_token& stop);
    void await_answer(const std::stop_token& stop);
    void check_status(int status);
    [[noreturn]] void give_up(const std::string& reason);

    const SinkSettings& settings_;
    Address address_;
    std::string root_, own_root_;
    /// It stays the same, so that a new connection ends the last one, and its will, first.
    std::string client_id_;
    std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
    bool is_answered_ = false;
    std::string complaint_;  // What the broker or the library had against the connection.

    std::mutex mutex_;
    std::map<std::string, std::string> retained_;
    std::set<std::string> unsent_;
};

}  // namespace framelane
