#include "pipeline/input/demux/handshake.hpp"

#include <curl/curl.h>

#include <array>
#include <filesystem>

#include "pipeline/base/user_folders.hpp"

namespace framelane {
namespace {

using Curl = std::unique_ptr<CURL, void (*)(CURL*)>;

Curl make_curl() {
    return {allocated(curl_easy_init()), curl_easy_cleanup};
}

/// `curl_easy_perform` would look at the interrupt only once a second.
CURLcode perform(CURL* transfer, const AVIOInterruptCB& interrupt) {
    constexpr int wait_ms = 50;
    const std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> loop(allocated(curl_multi_init()),
                                                             curl_multi_cleanup);
    curl_multi_add_handle(loop.get(), transfer);
    int count = 0;
    while (curl_multi_perform(loop.get(), &count) == CURLM_OK && count > 0 &&
           interrupt.callback(interrupt.opaque) == 0)
        curl_multi_poll(loop.get(), nullptr, 0, wait_ms, nullptr);
    const CURLMsg* done = curl_multi_info_read(loop.get(), &count);
    const CURLcode result = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(loop.get(), transfer);
    return result;
}

}  // namespace

Handshake shake_hands(const std::string& server, const AVDictionary* options,
                      const AVIOInterruptCB& interrupt) {
    const std::string host = tag_of(options, "verifyhost");
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> route(
        allocated(curl_slist_append(nullptr, ("::" + server).c_str())), curl_slist_free_all);
    std::array<char, CURL_ERROR_SIZE> reason{};
    const Curl curl = make_curl();
    curl_easy_setopt(curl.get(), CURLOPT_URL, ("https://" + (host.empty() ? server : host)).c_str());
    curl_easy_setopt(curl.get(), CURLOPT_CONNECT_TO, route.get());
    curl_easy_setopt(curl.get(), CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_SSL_ENABLE_ALPN, 0L);  // The server may not speak HTTP.
    curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, reason.data());
    // FFmpeg takes this variable for TLS too, and both must reach the same server.
    curl_easy_setopt(curl.get(), CURLOPT_PROXY, environment_variable("http_proxy").value_or("").c_str());
    for (const auto& [key, option] : {std::pair{"ca_file", CURLOPT_CAINFO},
                                      {"cafile", CURLOPT_CAINFO},
                                      {"cert_file", CURLOPT_SSLCERT},
                                      {"key_file", CURLOPT_SSLKEY},
                                      {"http_proxy", CURLOPT_PROXY}})
        if (const std::string value = tag_of(options, key); !value.empty())
            curl_easy_setopt(curl.get(), option, value.c_str());
    // Only the file's authorities count, as for FFmpeg.
    if (!(tag_of(options, "ca_file") + tag_of(options, "cafile")).empty())
        curl_easy_setopt(curl.get(), CURLOPT_CAPATH, nullptr);

    const CURLcode result = perform(curl.get(), interrupt);
    long cause = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_OS_ERRNO, &cause);
    switch (result) {
        case CURLE_OK: return {};
        case CURLE_ABORTED_BY_CALLBACK: return {AVERROR_EXIT};
        case CURLE_PEER_FAILED_VERIFICATION:
        case CURLE_SSL_CONNECT_ERROR:
        case CURLE_SSL_CACERT_BADFILE:
        case CURLE_SSL_CERTPROBLEM:
            return {AVERROR(EIO), reason[0] != 0 ? reason.data() : curl_easy_strerror(result)};
        default: return {AVERROR(cause != 0 ? static_cast<int>(cause) : EIO)};
    }
}

std::string system_authorities() {
    const char* file = nullptr;
    const Curl curl = make_curl();
    curl_easy_getinfo(curl.get(), CURLINFO_CAINFO, &file);
    std::error_code ignored;
    return file != nullptr && std::filesystem::exists(file, ignored) ? file : "";
}

}  // namespace framelane
