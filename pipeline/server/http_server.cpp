#include "pipeline/server/http_server.hpp"

#include <fmt/format.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sys/stat.h>

#include <array>
#include <cstring>
#include <vector>

#include "pipeline/base/text.hpp"

namespace framelane::server {
namespace {

/// Returns the host and the port, as numbers.
std::pair<std::string, std::string> numbers_of(const sockaddr* address) {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(address, address->sa_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in),
                host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), port.data()};
}

FileDescriptor listening_socket(const std::string& address) {
    const size_t colon = address.rfind(':');
    if (colon == 0 || colon == std::string::npos)
        throw UsageError(
            "--listen takes HOST:PORT, such as 127.0.0.1:8750, or 0.0.0.0:8750 for all networks");
    std::string host = address.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    const std::string port =
        fmt::format("{}", number_between("--listen: the port", address.substr(colon + 1), 0, 65535, true));
    const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int status = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found); status != 0)
        throw UsageError(fmt::format("cannot listen on {}: {}", address, gai_strerror(status)));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);

    FileDescriptor listener(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    constexpr int yes = 1;  // A restart need not wait for the old connections to time out.
    if (!listener || setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) != 0 ||
        bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0)
        throw Error(fmt::format("cannot listen on {}: {}", address, std::strerror(errno)));
    return listener;
}

/// One request, while its body comes in.
struct Exchange {
    Request request;
    std::exception_ptr refusal;
    size_t received = 0;
};

Fields fields_of(MHD_Connection* connection, MHD_ValueKind kind) {
    Fields fields;
    const auto add = [](void* all, MHD_ValueKind own_kind, const char* name, const char* value) {
        (*static_cast<Fields*>(all))[own_kind == MHD_HEADER_KIND ? lowercase(name) : name] =
            value != nullptr ? value : "";
        return MHD_YES;
    };
    MHD_get_connection_values(connection, kind, add, &fields);
    return fields;
}

MHD_Response* streamed(std::function<std::string()> next) {
    struct Stream {
        std::function<std::string()> next;
        std::string piece;
        size_t sent = 0;
    };
    const auto read = [](void* self, uint64_t /*position*/, char* buffer, size_t room) -> ssize_t {
        auto& stream = *static_cast<Stream*>(self);
        try {
            if (stream.sent == stream.piece.size()) {
                stream.piece = stream.next();
                stream.sent = 0;
            }
        } catch (const std::exception&) {
            return MHD_CONTENT_READER_END_WITH_ERROR;
        }
        const size_t count = stream.piece.copy(buffer, room, stream.sent);
        stream.sent += count;
        return count > 0 ? static_cast<ssize_t>(count) : MHD_CONTENT_READER_END_OF_STREAM;
    };
    constexpr size_t block = 32 << 10;
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, block, read, new Stream{std::move(next)},
                                             [](void* self) { delete static_cast<Stream*>(self); });
}

MHD_Result send(MHD_Connection* connection, Response response) {
    MHD_Response* made = nullptr;
    if (response.stream) {
        made = streamed(std::move(response.stream));
    } else if (struct stat facts{}; response.file && fstat(response.file.get(), &facts) == 0) {
        made = MHD_create_response_from_fd64(facts.st_size, response.file.release());
    } else {
        made = MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                               MHD_RESPMEM_MUST_COPY);
    }
    if (made == nullptr) return MHD_NO;
    response.headers.insert({{"Content-Type", response.type},
                             {"Cache-Control", "no-store"},
                             {"X-Content-Type-Options", "nosniff"},
                             {"Referrer-Policy", "no-referrer"},
                             {"Cross-Origin-Resource-Policy", "same-origin"},
                             {"Content-Security-Policy",
                              "default-src 'self'; img-src 'self' blob:; media-src blob:; base-uri 'none'; "
                              "form-action 'none'; frame-ancestors 'none'"}});
    for (const auto& [name, value] : response.headers)
        MHD_add_response_header(made, name.c_str(), value.c_str());
    const MHD_Result result = MHD_queue_response(connection, response.status, made);
    MHD_destroy_response(made);
    return result;
}

Exchange* begin_exchange(const HttpServer::Handlers& handlers, MHD_Connection* connection, const char* path,
                         const char* method) {
    const sockaddr* peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    auto exchange = std::make_unique<Exchange>(
        Exchange{{method, path, numbers_of(peer).first, fields_of(connection, MHD_HEADER_KIND),
                  fields_of(connection, MHD_GET_ARGUMENT_KIND)}});
    try {
        handlers.admit(exchange->request);
    } catch (const std::exception&) {
        exchange->refusal = std::current_exception();
    }
    return exchange.release();
}

/// A body that is refused is still read for a while, or its sender would get no answer.
MHD_Result take_body(Exchange& exchange, std::string_view piece) {
    constexpr size_t most_read = 16 << 20;
    exchange.received += piece.size();
    if (!exchange.refusal && exchange.received > max_body_bytes)
        exchange.refusal = std::make_exception_ptr(
            HttpError(413, fmt::format("a request may have at most {} bytes", max_body_bytes)));
    if (!exchange.refusal) exchange.request.body += piece;
    return exchange.received <= most_read ? MHD_YES : MHD_NO;
}

Response response_to(const Exchange& exchange, const HttpServer::Handlers& handlers) {
    try {
        if (exchange.refusal) std::rethrow_exception(exchange.refusal);
        return handlers.answer(exchange.request);
    } catch (const std::exception&) {
        return handlers.describe_failure(std::current_exception());
    }
}

/// The library calls it once for the headers, once for each piece of the body, and once at the end.
MHD_Result handle(void* self, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* piece, size_t* piece_size, void** state) {
    const auto& handlers = *static_cast<const HttpServer::Handlers*>(self);
    try {
        if (*state == nullptr) {
            *state = begin_exchange(handlers, connection, path, method);
            return MHD_YES;
        }
        Exchange& exchange = *static_cast<Exchange*>(*state);
        if (*piece_size > 0) return take_body(exchange, {piece, std::exchange(*piece_size, 0)});
        return send(connection, response_to(exchange, handlers));
    } catch (const std::exception&) {
        return MHD_NO;
    }
}

void end_exchange(void* /*self*/, MHD_Connection* /*connection*/, void** state,
                  MHD_RequestTerminationCode /*how*/) {
    delete static_cast<Exchange*>(std::exchange(*state, nullptr));
}

}  // namespace

Listener::Listener(const ListenSettings& settings) : socket_(listening_socket(settings.address)) {
    if (!settings.certificate.empty()) {
        constexpr size_t most_bytes = 1 << 20;
        certificate_ = read_text_file(settings.certificate, most_bytes);
        key_ = read_text_file(settings.key, most_bytes);
        if (certificate_.empty()) throw UsageError(settings.certificate.string() + " is empty");
    }
    sockaddr_storage own{};
    socklen_t size = sizeof(own);
    getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&own), &size);
    const auto [host, port] = numbers_of(reinterpret_cast<const sockaddr*>(&own));
    is_loopback_ = host.starts_with("127.") || host == "::1";
    url_ = fmt::format("{}://{}:{}/", has_tls() ? "https" : "http",
                       own.ss_family == AF_INET6 ? "[" + host + "]" : host, port);
}

HttpServer::HttpServer(Listener listener, Handlers handlers)
    : listener_(std::move(listener)), handlers_(std::move(handlers)), daemon_(nullptr, MHD_stop_daemon) {
    std::vector<MHD_OptionItem> options{
        {MHD_OPTION_LISTEN_SOCKET, listener_.socket_.release(), nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, max_connections, nullptr},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, max_connections_per_address, nullptr},
        {MHD_OPTION_CONNECTION_TIMEOUT, max_idle_seconds, nullptr},
        {MHD_OPTION_NOTIFY_COMPLETED, reinterpret_cast<intptr_t>(&end_exchange), nullptr}};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    if (listener_.has_tls()) {
        flags |= MHD_USE_TLS;
        options.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, listener_.certificate_.data()});
        options.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, listener_.key_.data()});
    }
    options.push_back({MHD_OPTION_END, 0, nullptr});
    daemon_.reset(MHD_start_daemon(flags, 0, nullptr, nullptr, handle, &handlers_, MHD_OPTION_ARRAY,
                                   options.data(), MHD_OPTION_END));
    if (!daemon_)
        throw Error(listener_.has_tls() ? "cannot start TLS; the certificate and its key must be PEM files "
                                          "that belong together, without a passphrase"
                                        : "cannot start the server");
}

}  // namespace framelane::server
