// Posts each event to an address, as one JSON object.
#include <curl/curl.h>
#include <fmt/format.h>

#include "pipeline/output/define.hpp"
#include "pipeline/output/events/address.hpp"
#include "pipeline/output/events/event_sender.hpp"

namespace framelane {
namespace {

class WebHook final : public Transport {
public:
    explicit WebHook(const SinkContext& context)
        : headers_(allocated(curl_slist_append(nullptr, "Content-Type: application/json"))),
          handle_(allocated(curl_easy_init()), curl_easy_cleanup) {
        const SinkSettings& settings = context.settings;
        CURL* handle = handle_.get();
        curl_easy_setopt(handle, CURLOPT_URL, settings.path.c_str());
        curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers_.get());
        curl_easy_setopt(handle, CURLOPT_USERAGENT, "Framelane");
        curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(settings.timeout.count()));
        curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, ignore_answer);
        curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
        curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_stopped);
        if (const std::string authority = settings.get<NetworkSettings>().ca_file; !authority.empty())
            curl_easy_setopt(handle, CURLOPT_CAINFO, authority.c_str());
    }

    bool deliver(const Message& message, const std::stop_token& stop) override {
        curl_easy_setopt(handle_.get(), CURLOPT_POSTFIELDS, message.text.c_str());
        curl_easy_setopt(handle_.get(), CURLOPT_XFERINFODATA, &stop);
        const CURLcode status = curl_easy_perform(handle_.get());
        if (status == CURLE_PEER_FAILED_VERIFICATION)
            throw Error("its certificate cannot be trusted; to trust it, add --ca-file FILE.pem");
        if (status != CURLE_OK) throw Error(curl_easy_strerror(status));

        long answer = 0;
        curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &answer);
        if (answer / 100 == 2) return true;
        const std::string reason = fmt::format("it answers with HTTP status {}", answer);
        // These blame the event, and trying it again would hold up all others.
        if (answer == 400 || answer == 413 || answer == 422) throw Refusal(reason);
        throw Error(reason);
    }

private:
    static size_t ignore_answer(char* /*bytes*/, size_t /*size*/, size_t count, void* /*unused*/) {
        return count;
    }

    static int is_stopped(void* stop, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                          curl_off_t /*sent*/) {
        return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
    }

    Owned<curl_slist, curl_slist_free_all> headers_;
    std::unique_ptr<CURL, void (*)(CURL*)> handle_;
};

}  // namespace

class WebHookWriter final : public EventSender<WebHook> {
public:
    using EventSender::EventSender;
    static std::vector<std::string_view> extensions() { return {"http://", "https://"}; }
    static SinkOptions options() { return options_of<NetworkSettings>(); }
    static void check_settings(const SinkSettings& settings) { parse_address(settings); }
};

template const SinkType& sink_type_of<WebHookWriter>();

}  // namespace framelane
