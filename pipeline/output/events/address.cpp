#include "pipeline/output/events/address.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include "kernels/error.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

Address parse_address(const SinkSettings& settings) {
    const Owned<CURLU, curl_url_cleanup> url(allocated(curl_url()));
    if (const CURLUcode status =
            curl_url_set(url.get(), CURLUPART_URL, settings.path.c_str(), CURLU_NON_SUPPORT_SCHEME);
        status != CURLUE_OK)
        throw UsageError(
            fmt::format("{} cannot be read as an address ({}); within a password or a path, write '@' as "
                        "%40, '/' as %2F, '#' as %23 and a space as %20",
                        settings.name(), curl_url_strerror(status)));
    const auto part = [&](CURLUPart which) -> std::optional<std::string> {
        char* text = nullptr;
        if (curl_url_get(url.get(), which, &text, CURLU_URLDECODE) != CURLUE_OK) return std::nullopt;
        return std::unique_ptr<char, void (*)(void*)>(text, curl_free).get();
    };
    Address address{part(CURLUPART_SCHEME).value_or(""), part(CURLUPART_HOST).value_or(""),
                    part(CURLUPART_PATH).value_or(""), part(CURLUPART_USER), part(CURLUPART_PASSWORD)};
    if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);
    if (const auto port = part(CURLUPART_PORT)) address.port = std::stoi(*port);
    address.has_query = part(CURLUPART_QUERY) || settings.path.native().find('#') != std::string::npos;
    return address;
}

}  // namespace framelane
