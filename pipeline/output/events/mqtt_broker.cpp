#include "pipeline/output/events/mqtt_broker.hpp"

#include <fmt/format.h>
#include <mosquitto.h>
#include <poll.h>

extern "C" {
#include <libavutil/base64.h>
}

#include <fstream>
#include <map>
#include <random>
#include <utility>

#include "pipeline/libav/digest.hpp"
#include "pipeline/libav/log_phrases.hpp"

namespace framelane {
namespace {

constexpr int at_least_once = 1, keep_alive_seconds = 15;
/// By then a broker has given up any connection that was dead when ours began.
constexpr std::chrono::seconds settling_time(2 * keep_alive_seconds);

/// Every broker takes an id of 23 letters and digits.
std::string client_id_for(const std::string& topic, const std::string& input) {
    return "framelane" + Digest().add(topic).add(input).finish().substr(0, 14);
}

MqttBroker& broker_of(void* self) {
    return *static_cast<MqttBroker*>(self);
}

}  // namespace

std::string MqttBroker::topic_of(const SinkSettings& settings) {
    const Address address = parse_address(settings);
    std::string topic = address.path.substr(std::min<size_t>(1, address.path.size()));
    topic.erase(topic.find_last_not_of('/') + 1);
    constexpr size_t longest = 1000;
    if (address.has_query || topic.size() > longest ||
        mosquitto_pub_topic_check(topic.c_str()) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(topic.c_str(), static_cast<int>(topic.size())) != MOSQ_ERR_SUCCESS)
        throw UsageError(settings.name() +
                         ": a topic is plain text without '+', '#' or '?', as in mqtt://HOST/shop/door");
    return topic.empty() ? "framelane" : topic;
}

MqttBroker::MqttBroker(const SinkContext& context)
    : settings_(context.settings),
      address_(parse_address(settings_)),
      root_(topic_of(settings_)),
      own_root_(settings_.member ? root_ + "/" + settings_.member->name : root_),
      client_id_(client_id_for(own_root_, context.input.name)),
      client_(nullptr, mosquitto_destroy) {}

void MqttBroker::retain(const std::string& topic, const std::string& value) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(retained_[topic], value) != value) unsent_.insert(topic);
}

void MqttBroker::offer_picture(const std::filesystem::path& file) {
    const std::lock_guard lock(mutex_);
    picture_ = file;
}

void MqttBroker::send_picture(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::ifstream file(std::exchange(picture_, {}), std::ios::binary);
    lock.unlock();
    const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    if (bytes.empty()) return;
    std::string text(AV_BASE64_SIZE(bytes.size()), '\0');
    av_base64_encode(text.data(), static_cast<int>(text.size()), bytes.data(),
                     static_cast<int>(bytes.size()));
    text.pop_back();
    publish(own_topic("snapshot"), text, false, stop);
}

bool MqttBroker::deliver(const Message& message, const std::stop_token& stop) {
    connect(stop);
    publish(root_ + "/events", message.text, false, stop);
    return true;
}

bool MqttBroker::keep_alive(const std::stop_token& stop) {
    connect(stop);
    std::map<std::string, std::string> due;
    {
        const std::lock_guard lock(mutex_);
        // The will of a dead run with another id may have come after our status.
        if (Clock::now() - connected_at_.value() > settling_time &&
            !std::exchange(has_repeated_status_, true) && retained_.contains(status_topic()))
            unsent_.insert(status_topic());
        for (const std::string& topic : std::exchange(unsent_, {})) due[topic] = retained_[topic];
    }
    for (const auto& [topic, value] : due) publish(topic, value, true, stop);
    send_picture(stop);
    exchange_packets(0);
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
        if (level == MOSQ_LOG_ERR && says(Phrase::certificate_failed, line))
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
    if (!uses_tls()) return;
    const std::string authority = settings_.get<NetworkSettings>().ca_file;
    check_status(authority.empty()
                     ? mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
                     : mosquitto_tls_set(client, authority.c_str(), nullptr, nullptr, nullptr, nullptr));
}

void MqttBroker::connect(const std::stop_token& stop) {
    if (client_) return;
    begin_connecting(stop);
    await_answer(stop);
    connected_at_ = Clock::now();
    has_repeated_status_ = false;
    const std::lock_guard lock(mutex_);
    for (const auto& [topic, value] : retained_) unsent_.insert(topic);
}

/// libmosquitto goes on to a name's next address only where it blocks, beyond the reach of a stop.
void MqttBroker::begin_connecting(const std::stop_token& stop) {
    const std::vector<HostAddress> addresses = addresses_of(address_.host);
    const HostAddress address = addresses.size() == 1 ? addresses.front() : first_to_answer(addresses, stop);
    set_up_client();
    is_answered_ = false;
    // TLS needs the name, so a later address is reached only by blocking. That is brief: our own address
    // picks the family, and the earlier ones of that family have just refused.
    const bool blocks = uses_tls() && address.number != addresses.front().number;
    const std::string& host = uses_tls() ? address_.host : address.number;
    check_status(blocks ? mosquitto_connect_bind(client_.get(), host.c_str(), port(), keep_alive_seconds,
                                                 address.is_ipv6 ? "::" : "0.0.0.0")
                        : mosquitto_connect_async(client_.get(), host.c_str(), port(), keep_alive_seconds));
}

HostAddress MqttBroker::first_to_answer(const std::vector<HostAddress>& addresses,
                                        const std::stop_token& stop) const {
    std::set<bool> silent_families;
    int status = 0;
    for (const HostAddress& address : addresses) {
        if (uses_tls() && silent_families.contains(address.is_ipv6)) continue;
        status = try_connection(address, port(), settings_.timeout / 2, stop);
        if (status >= 0) return address;
        if (status == AVERROR(ETIMEDOUT)) silent_families.insert(address.is_ipv6);
    }
    throw Error(error_text(status));
}

/// Two runs with one id would take the connection from each other for ever.
void MqttBroker::note_loss() {
    if (!connected_at_) return;
    short_connections_ = Clock::now() - *connected_at_ < settling_time ? short_connections_ + 1 : 0;
    if (short_connections_ == 2)
        client_id_ = client_id_for(client_id_, std::to_string(std::random_device()()));
    connected_at_.reset();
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
    const auto deadline = Clock::now() + settings_.timeout;
    while (!is_answered_) {
        if (stop.stop_requested() || Clock::now() > deadline) give_up("it does not answer");
        exchange_packets(wait_ms);
    }
}

/// libmosquitto's own loop refuses descriptors from 1,024 on, which a large site reaches.
void MqttBroker::exchange_packets(int wait_ms) {
    mosquitto* client = client_.get();
    pollfd socket{mosquitto_socket(client),
                  static_cast<short>(mosquitto_want_write(client) ? POLLIN | POLLOUT : POLLIN)};
    if (poll(&socket, 1, wait_ms) > 0) check_status(mosquitto_loop_read(client, 1));
    if ((socket.revents & POLLOUT) != 0) check_status(mosquitto_loop_write(client, 1));
    check_status(mosquitto_loop_misc(client));
}

void MqttBroker::check_status(int status) {
    if (status != MOSQ_ERR_SUCCESS) give_up(complaint_.empty() ? mosquitto_strerror(status) : complaint_);
}

void MqttBroker::give_up(const std::string& reason) {
    const std::string sentence = reason.substr(0, reason.find_last_not_of('.') + 1);
    complaint_.clear();
    client_.reset();
    note_loss();
    throw Error(sentence);
}

}  // namespace framelane
