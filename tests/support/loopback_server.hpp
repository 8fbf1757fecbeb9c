#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "pipeline/base/file_descriptor.hpp"

namespace framelane::test {

/// Answers each request on 127.0.0.1 with what `respond` returns, and closes the connection. If that is
/// empty, it keeps the connection open and says nothing.
class LoopbackServer {
public:
    explicit LoopbackServer(std::function<std::string(int connection)> respond);

    /// Returns false once the client has gone.
    using Send = std::function<bool(std::string_view)>;
    /// For answers that depend on the path, or that come piece by piece.
    explicit LoopbackServer(std::function<void(const std::string& path, const Send& send)> serve);

    int port() const { return port_; }
    std::string url(const std::string& path) const {
        return "http://127.0.0.1:" + std::to_string(port_) + path;
    }
    int connections() const { return connections_; }
    /// The start of each request so far, with its headers and a short body.
    std::vector<std::string> requests() const {
        const std::lock_guard lock(mutex_);
        return requests_;
    }

    /// One that nothing listens on just now.
    static int free_port() {
        return LoopbackServer([](int /*connection*/) { return ""; }).port();
    }

private:
    FileDescriptor socket_;
    int port_ = 0;
    std::atomic<int> connections_ = 0;
    mutable std::mutex mutex_;
    std::vector<std::string> requests_;
    std::jthread thread_;
};

}  // namespace framelane::test
