#include "pipeline/output/events/host_addresses.hpp"

#include <fmt/format.h>
#include <netdb.h>

#include <algorithm>
#include <array>

#include "kernels/error.hpp"
#include "pipeline/libav/libav.hpp"

namespace framelane {

std::vector<HostAddress> addresses_of(const std::string& host) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int status = getaddrinfo(host.c_str(), nullptr, &wanted, &first); status != 0)
        throw Error(fmt::format("cannot look up {}: {}", host, gai_strerror(status)));
    const Owned<addrinfo, freeaddrinfo> owner(first);
    std::vector<HostAddress> addresses;
    for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
        std::array<char, NI_MAXHOST> number{};
        getnameinfo(each->ai_addr, each->ai_addrlen, number.data(), number.size(), nullptr, 0,
                    NI_NUMERICHOST);
        if (std::ranges::count(addresses, number.data(), &HostAddress::number) == 0)
            addresses.push_back({number.data(), each->ai_family == AF_INET6});
    }
    return addresses;
}

int try_connection(const HostAddress& address, int port, std::chrono::microseconds patience,
                   std::stop_token stop) {
    const std::string host = address.is_ipv6 ? "[" + address.number + "]" : address.number;
    const std::string url = fmt::format("tcp://{}:{}?timeout={}", host, port, patience.count());
    AVIOContext* connection = nullptr;
    const AVIOInterruptCB interrupt{
        [](void* token) { return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0; }, &stop};
    const int status = avio_open2(&connection, url.c_str(), AVIO_FLAG_READ, &interrupt, nullptr);
    avio_closep(&connection);
    return status;
}

}  // namespace framelane
