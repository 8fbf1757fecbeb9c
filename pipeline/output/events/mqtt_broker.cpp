#include "pipeline/output/events/mqtt_broker.hpp"

#include <fmt/format.h>
#include <mosquitto.h>

#include <cstring>
#include <random>
#include <utility>

namespace framelane {
namespace {

constexpr int at_least_once = 1;

MqttBroker& broker_of(void* self) {
    return *static_cast<MqttBroker*>(self);
}

std::string topic_of(const Address& address, const std::string& name) {
    std::string topic = address.path.substr(std::min<size_t>(1, address.path.size()));
    topic.erase(topic.find_last_not_of('/') + 1);
    constexpr size_t longest = 1000;
    if (address.has_query || topic.size() > longest ||
        mosquitto_pub_topic_check(topic.c_str()) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(topic.c_str(), static_cast<int>(topic.size())) != MOSQ_ERR_SUCCESS)
        throw UsageError(name +
                         ": a topic is plain text without '+', '#' or '?', as in mqtt://HOST/shop/door");
    return topic.empty() ? "framelane" : topic;
}

}  // namespace

MqttBroker::MqttBroker(const SinkSettings& settings)
    : settings_(settings),
      address_(parse_address(settings)),
      root_(topic_of(address_, settings.name())),
      own_root_(settings.member ? root_ + "/" + settings.member->name : root_),
      client_id_(fmt::format("framelane{:08x}", std::random_device()())),
      client_(nullptr, mosquitto_destroy) {}

void MqttBroker::retain(const std::string& topic, const std::string& value) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(retained_[topic], value) != value) unsent_.insert(topic);
}

bool MqttBroker::deliver(const Parcel& parcel, const std::stop_token& stop) {
    connect(stop);
    publish(root_ + "/events", parcel.text, false, stop);
    return true;
}

bool MqttBroker::tend(const std::stop_token& stop) {
    connect(stop);
    std::map<std::string, std::string> due;
    {
        const std::lock_guard lock(mutex_);
        for (const std::string& topic : std::exchange(unsent_, {})) due[topic] = retained_[topic];
    }
    for (const auto& [topic, value] : due) publish(topic, value, true, stop);
    check_status(mosquitto_loop(client_.get(), 0, 1));
    return true;
}

void MqttBroker::close(const std::stop_token& stop) {
    publish(status_topic(), "offline", true, stop);
    mosquitto_disconnect(client_.get());
    client_.reset();
}

void MqttBroker::set_up_client() {
    static const int started = mosquitto_lib_init();
    check_status(started);
    client_.reset(allocated(mosquitto_new(client_id_.c_str(), true, this)));
    mosquitto* client = client_.get();
    mosquitto_connect_callback_set(client, [](mosquitto* /*client*/, void* self, int answer) {
        broker_of(self).is_answered_ = answer == 0;
        if (answer != 0) broker_of(self).complaint_ = mosquitto_connack_string(answer);
    });
    mosquitto_publish_callback_set(
        client, [](mosquitto* /*client*/, void* self, int /*id*/) { broker_of(self).is_answered_ = true; });
    mosquitto_log_callback_set(client, [](mosquitto* /*client*/, void* self, int level, const char* line) {
        if (level == MOSQ_LOG_ERR && std::strstr(line, "verif") != nullptr)
            broker_of(self).complaint_ =
                "its certificate cannot be trusted; to trust it, add --ca-file FILE.pem";
    });
    check_status(mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1));
    constexpr std::string_view will = "offline";
    check_status(
        mosquitto_will_set(client, status_topic().c_str(), will.size(), will.data(), at_least_once, true));
    if (address_.user)
        check_status(mosquitto_username_pw_set(client, address_.user->c_str(),
                                               address_.password ? address_.password->c_str() : nullptr));
    if (address_.scheme != "mqtts") return;
    check_status(settings_.ca_file.empty() ? mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
                                           : mosquitto_tls_set(client, settings_.ca_file.c_str(), nullptr,
                                                               nullptr, nullptr, nullptr));
}

void MqttBroker::connect(const std::stop_token& stop) {
    if (client_) return;
    set_up_client();
    constexpr int keep_alive_seconds = 15;
    is_answered_ = false;
    check_status(mosquitto_connect_async(client_.get(), address_.host.c_str(),
                                         address_.port.value_or(address_.scheme == "mqtts" ? 8883 : 1883),
                                         keep_alive_seconds));
    await_answer(stop);
    const std::lock_guard lock(mutex_);
    for (const auto& [topic, value] : retained_) unsent_.insert(topic);
}

void MqttBroker::publish(const std::string& topic, const std::string& text, bool is_retained,
                         const std::stop_token& stop) {
    is_answered_ = false;
    check_status(mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(text.size()),
                                   text.data(), at_least_once, is_retained));
    await_answer(stop);
}

void MqttBroker::await_answer(const std::stop_token& stop) {
    constexpr int wait_ms = 50;
    const auto deadline = std::chrono::steady_clock::now() + settings_.timeout;
    while (!is_answered_) {
        if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline)
            give_up("it does not answer");
        check_status(mosquitto_loop(client_.get(), wait_ms, 1));
    }
}

void MqttBroker::check_status(int status) {
    if (status != MOSQ_ERR_SUCCESS) give_up(complaint_.empty() ? mosquitto_strerror(status) : complaint_);
}

void MqttBroker::give_up(const std::string& reason) {
    const std::string sentence = reason.substr(0, reason.find_last_not_of('.') + 1);
    complaint_.clear();
    client_.reset();
    throw Error(sentence);
}

}  // namespace framelane
