#include "tests/support/loopback_server.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace framelane::test {

LoopbackServer::LoopbackServer(std::function<std::string(int)> respond)
    : LoopbackServer([this, respond = std::move(respond)](const std::string& /*path*/, const Send& send) {
          send(respond(connections_ - 1));
      }) {}

LoopbackServer::LoopbackServer(std::function<void(const std::string&, const Send&)> serve)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_.get(), generic, length) != 0 || listen(socket_.get(), 8) != 0 ||
        getsockname(socket_.get(), generic, &length) != 0)
        throw std::runtime_error("cannot listen on loopback");
    port_ = ntohs(address.sin_port);

    thread_ = std::jthread([this, serve = std::move(serve)](const std::stop_token& stop) {
        std::vector<FileDescriptor> kept_waiting;
        while (!stop.stop_requested()) {
            if (pollfd waiting{socket_.get(), POLLIN, 0}; poll(&waiting, 1, 20) <= 0) continue;
            FileDescriptor client(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
            std::array<char, 4096> request{};
            recv(client.get(), request.data(), request.size() - 1, 0);
            std::string method, path;
            std::istringstream(request.data()) >> method >> path;
            {
                const std::lock_guard lock(mutex_);
                requests_.emplace_back(request.data());
            }
            ++connections_;
            bool has_answered = false;
            serve(path, [&](std::string_view bytes) {
                has_answered |= !bytes.empty();
                return send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0 &&
                       !stop.stop_requested();
            });
            if (!has_answered) kept_waiting.push_back(std::move(client));
        }
    });
}

}  // namespace framelane::test
