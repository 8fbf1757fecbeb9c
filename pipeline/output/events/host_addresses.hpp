#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace framelane {

struct HostAddress {
    std::string number;  ///< Such as 127.0.0.1.
    bool is_ipv6 = false;
};

/// In the order that they should be tried. Throws `Error` if the name has none.
std::vector<HostAddress> addresses_of(const std::string& host);

/// Whether it takes a TCP connection in that time.
bool accepts_connections(const HostAddress& address, int port, std::chrono::microseconds patience);

}  // namespace framelane
