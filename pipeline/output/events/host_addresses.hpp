#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

namespace framelane {

struct HostAddress {
    std::string number;  ///< Such as 127.0.0.1.
    bool is_ipv6 = false;
};

/// In the order that they should be tried. Throws `Error` if the name has none.
std::vector<HostAddress> addresses_of(const std::string& host);

/// Tries a TCP connection, and closes it again. Returns libav's status.
int try_connection(const HostAddress& address, int port, std::chrono::microseconds patience,
                   std::stop_token stop);

}  // namespace framelane
