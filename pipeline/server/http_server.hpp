// The thin layer over libmicrohttpd. Each connection has a thread, so a slow client holds up only itself.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "kernels/error.hpp"
#include "pipeline/base/file_descriptor.hpp"

struct MHD_Daemon;

namespace framelane::server {

constexpr unsigned max_connections = 1024, max_connections_per_address = 512, max_idle_seconds = 10;
constexpr size_t max_body_bytes = 64 << 10;

using Fields = std::map<std::string, std::string>;

struct Request {
    std::string method, path, peer;
    Fields headers;  ///< Their names are in lower case.
    Fields query;
    std::string body;

    /// These return an empty text for what is absent.
    std::string header(const std::string& name) const {
        return headers.contains(name) ? headers.at(name) : "";
    }
    std::string parameter(const std::string& name) const {
        return query.contains(name) ? query.at(name) : "";
    }
};

struct Response {
    unsigned status = 200;
    std::string type, body;
    Fields headers;
    /// Either of these stands in place of `body`. A stream may wait, and ends with an empty piece.
    FileDescriptor file{-1};
    std::function<std::string()> stream;
};

/// It is answered with its status, and its message as JSON.
struct HttpError : Error {
    HttpError(unsigned code, const std::string& message) : Error(message), status(code) {}

    unsigned status;
};

struct ListenSettings {
    std::string address = "127.0.0.1:8750";
    std::filesystem::path certificate, key;  ///< For TLS.
};

/// A socket that takes connections, which wait until there is a server.
class Listener {
public:
    /// Throws `Error`.
    explicit Listener(const ListenSettings& settings);

    /// Such as http://127.0.0.1:8750/, with the port that it really has.
    const std::string& url() const { return url_; }
    bool is_loopback() const { return is_loopback_; }
    bool has_tls() const { return !certificate_.empty(); }

private:
    friend class HttpServer;

    FileDescriptor socket_;
    std::string url_, certificate_, key_;
    bool is_loopback_ = false;
};

class HttpServer {
public:
    /// Both are called on the connections' threads. `admit` gets a request without its body, and throws to
    /// refuse it.
    struct Handlers {
        std::function<void(const Request&)> admit;
        std::function<Response(const Request&)> answer;
        std::function<Response(const std::exception_ptr&)> describe_failure;
    };

    /// Throws `Error`. Destroying it waits for the handlers and the streams that are under way.
    HttpServer(Listener listener, Handlers handlers);

private:
    Listener listener_;
    Handlers handlers_;
    std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_;
};

}  // namespace framelane::server
