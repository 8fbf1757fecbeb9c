#include "pipeline/input/demux/certificates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/embedded.hpp"
#include "pipeline/input/demux/handshake.hpp"
#include "pipeline/libav/log_phrases.hpp"
#include "pipeline/libav/protocols.hpp"

namespace framelane {
namespace {

constexpr std::array tls_options{"ca_file", "cafile", "cert_file", "key_file", "verifyhost"};

bool uses_tls(const std::string& url) {
    const std::string scheme = scheme_of(url);
    return scheme.ends_with("https") || scheme == "rtmps" || scheme == "rtsps" || scheme == "tls";
}

/// HOST:PORT, or only the host for a URL without TLS that names no port.
std::string server_of(const std::string& url) {
    constexpr int rtsps_port = 322, https_port = 443;
    std::array<char, 256> host{};
    int port = -1;
    av_url_split(nullptr, 0, nullptr, 0, host.data(), host.size(), &port, nullptr, 0, url.c_str());
    const bool is_ipv6 = std::string_view(host.data()).find(':') != std::string_view::npos;
    const std::string name = is_ipv6 ? fmt::format("[{}]", host.data()) : host.data();
    if (port < 0 && uses_tls(url)) port = scheme_of(url) == "rtsps" ? rtsps_port : https_port;
    return port < 0 ? name : fmt::format("{}:{}", name, port);
}

}  // namespace

bool Certificates::takes(std::string_view option) {
    return option == "tls_verify" || std::ranges::count(tls_options, option) > 0;
}

bool Certificates::needs_checked_segments() const {
    const auto is_secret = [](const auto& option) {
        return !takes(option.first) && masked_option(option.first, option.second) != option.second;
    };
    return !checks_dash_segments() && uses_tls(input_.name) && input_.strict_tls.value_or(!is_waived()) &&
           (masked_url(input_.name) != input_.name || std::ranges::any_of(input_.options, is_secret));
}

bool Certificates::is_waived() const {
    const auto stated = input_.options.find("tls_verify");
    return stated != input_.options.end() && !input_.strict_tls.value_or(false) &&
           (stated->second == "0" || stated->second == "false");
}

/// Returns whether that server is to be checked.
bool Certificates::add_options(const std::string& server, AVDictionary** options) const {
    // A playlist does not pass these on to its segments.
    for (const char* key : tls_options)
        if (const auto given = input_.options.find(key); given != input_.options.end())
            av_dict_set(options, key, given->second.c_str(), 0);
    // Before version 8, FFmpeg on OpenSSL trusts no authority unless it is given some.
    if (!tls_checks_hosts() && !input_.options.contains("ca_file") && !input_.options.contains("cafile"))
        set_tag(*options, "ca_file", system_authorities());

    const bool is_checked = !is_waived() && !distrusted_.contains(server);
    av_dict_set(options, "tls_verify", is_checked ? "1" : "0", 0);
    return is_checked;
}

/// Returns whether to go on without the check, for which it sets `options`.
bool Certificates::forgive(const std::string& server, const std::string& fault, AVDictionary** options,
                           std::string& refusal) {
    const std::string message = fmt::format("the certificate of {} cannot be trusted ({})", server, fault);
    if (input_.strict_tls.value_or(true) || input_.options.contains("tls_verify")) {
        refusal = fmt::format("{}; {}", message, advice_);
        return false;
    }
    log_.warn(fmt::format("{}: {}; going on all the same, as --no-strict-tls asks", display_name(input_.name),
                          message));
    distrusted_.insert(server);
    av_dict_set(options, "tls_verify", "0", 0);
    return true;
}

int Certificates::check_ahead(const std::string& url, AVDictionary** options,
                              const AVIOInterruptCB& interrupt, std::string& refusal) {
    const std::string server = server_of(url);
    if (!add_options(server, options)) return 0;
    const Handshake handshake = shake_hands(server, *options, interrupt);
    const bool is_forgiven = !handshake.fault.empty() && forgive(server, handshake.fault, options, refusal);
    return is_forgiven ? 0 : handshake.status;
}

int Certificates::open_checked(const std::string& url, AVDictionary** options,
                               const AVIOInterruptCB& interrupt, const Open& open, std::string& refusal) {
    if (uses_tls(url) && !tls_checks_hosts())
        if (const int status = check_ahead(url, options, interrupt, refusal); status < 0) return status;
    const std::string server = server_of(url);
    if (!add_options(server, options)) return open(options);

    AvOptions unused;  // Opening takes out the options that it knows.
    av_dict_copy(unused.get(), *options, 0);
    LogCapture logged;
    const int status = open(options);
    if (status >= 0 || status == AVERROR_EXIT) return status;
    // Only the log tells of a server behind a redirection, and a guest may not hear it.
    const std::string fault = is_embedded && uses_tls(url)
                                  ? shake_hands(server, *unused.get(), interrupt).fault
                                  : line_with(Phrase::certificate_failed, logged.lines());
    if (fault.empty() || !forgive(server, fault, unused.get(), refusal)) return status;
    std::swap(*options, *unused.get());
    return open(options);
}

std::optional<std::string> Certificates::unchecked_location(const std::string& url,
                                                            AVIOContext& opened) const {
    uint8_t* text = nullptr;
    if (tls_checks_hosts() || distrusted_.contains(server_of(url)) ||
        av_opt_get(&opened, "location", AV_OPT_SEARCH_CHILDREN, &text) < 0)
        return std::nullopt;
    std::string location = reinterpret_cast<const char*>(text);
    av_free(text);
    if (!uses_tls(location) || server_of(location) == server_of(url)) return std::nullopt;
    return location;
}

}  // namespace framelane
