#include "pipeline/input/demux/certificates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/guest.hpp"
#include "pipeline/base/text.hpp"

namespace framelane {
namespace {

constexpr std::array tls_options{"ca_file", "cafile", "cert_file", "key_file", "verifyhost"};

/// HOST:PORT, or only the host if there is neither a port nor a default.
std::string server_of(const std::string& url, int default_port = -1) {
    std::array<char, 256> host{};
    int port = -1;
    av_url_split(nullptr, 0, nullptr, 0, host.data(), host.size(), &port, nullptr, 0, url.c_str());
    const bool is_ipv6 = std::string_view(host.data()).find(':') != std::string_view::npos;
    const std::string name = is_ipv6 ? fmt::format("[{}]", host.data()) : host.data();
    if (port < 0) port = default_port;
    return port < 0 ? name : fmt::format("{}:{}", name, port);
}

/// The line of a TLS library's log that blames the certificate, or nothing.
std::string certificate_fault(const std::string& logged) {
    const size_t word = lowercase(logged).find("certificate");
    if (word == std::string::npos) return "";
    const size_t begin = logged.rfind('\n', word) + 1;
    return logged.substr(begin, logged.find('\n', word) - begin);
}

/// For a guest, which does not hear the log: a bare handshake, which gives nothing away, fails only with the
/// check.
std::string fault_by_handshakes(const std::string& url, const AVDictionary* given,
                                std::chrono::microseconds timeout) {
    const auto shakes_hands = [&](const char* verifies) {
        constexpr int https_port = 443;
        Options options;
        av_dict_copy(options.get(), given, 0);
        options.set("tls_verify", verifies);
        options.set("timeout", std::to_string(timeout.count()));
        AVIOContext* connection = nullptr;
        const int status = avio_open2(&connection, ("tls://" + server_of(url, https_port)).c_str(),
                                      AVIO_FLAG_READ, nullptr, options.get());
        avio_closep(&connection);
        return status >= 0;
    };
    const std::string scheme = lowercase(url.substr(0, url.find("://")));
    const bool has_tls = scheme == "https" || scheme == "rtmps" || scheme == "tls";
    return has_tls && !shakes_hands("1") && shakes_hands("0") ? "it fails the check" : "";
}

}  // namespace

bool Certificates::takes(std::string_view option) {
    return option == "tls_verify" || std::ranges::count(tls_options, option) > 0;
}

int Certificates::open_checked(const std::string& url, AVDictionary** options, const Open& open,
                               std::string& refusal) {
    // A playlist does not pass these on to its segments.
    for (const char* key : tls_options)
        if (const auto given = input_.options.find(key); given != input_.options.end())
            av_dict_set(options, key, given->second.c_str(), 0);
    const auto stated = input_.options.find("tls_verify");
    const bool has_stated = stated != input_.options.end();
    const bool is_waived =
        has_stated && !input_.strict_tls && (stated->second == "0" || stated->second == "false");
    const std::string server = server_of(url);

    if (!is_waived && !distrusted_.contains(server)) {
        Options unused;  // Opening takes out the options that it knows.
        av_dict_copy(unused.get(), *options, 0);
        av_dict_set(options, "tls_verify", "1", 0);
        LogCapture logged;
        const int status = open(options);
        if (status >= 0 || status == AVERROR_EXIT) return status;
        const std::string fault = is_guest ? fault_by_handshakes(url, *unused.get(), input_.timeout)
                                           : certificate_fault(logged.take());
        if (fault.empty()) return status;
        const std::string message =
            fmt::format("the certificate of {} cannot be trusted ({})", server, fault);
        if (input_.strict_tls || has_stated) {
            refusal = fmt::format("{}; to trust it, add {}FILE.pem", message, trust_option_);
            return status;
        }
        log_.warn(fmt::format("{}: {}; going on all the same, which --strict-tls would refuse",
                              display_name(input_.name), message));
        distrusted_.insert(server);
        std::swap(*options, *unused.get());
    }
    av_dict_set(options, "tls_verify", "0", 0);
    return open(options);
}

std::string Certificates::check_ahead(const std::string& url, const AVIOInterruptCB& interrupt) {
    constexpr int rtsps_port = 322;
    const std::string address = "tls://" + server_of(url, rtsps_port);
    const auto connect = [&](AVDictionary** options) {
        AVIOContext* connection = nullptr;
        const int status = avio_open2(&connection, address.c_str(), AVIO_FLAG_READ, &interrupt, options);
        avio_closep(&connection);
        return status;
    };
    Options options;
    std::string refusal;
    open_checked(address, options.get(), connect, refusal);
    return refusal;
}

}  // namespace framelane
