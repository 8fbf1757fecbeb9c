#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "pipeline/file_descriptor.hpp"

namespace framelane::test {

/// Answers each request on 127.0.0.1 with what `respond` returns, and closes the connection. If that is
/// empty, it keeps the connection open and says nothing.
class LoopbackServer {
public:
    explicit LoopbackServer(std::function<std::string(int connection)> respond);

    int port() const { return port_; }
    std::string url(const std::string& path) const {
        return "http://127.0.0.1:" + std::to_string(port_) + path;
    }
    int connections() const { return connections_; }

private:
    FileDescriptor socket_;
    int port_ = 0;
    std::atomic<int> connections_ = 0;
    std::jthread thread_;
};

}  // namespace framelane::test
