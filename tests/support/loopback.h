#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "net/core/address.h"
#include "net/core/descriptor.h"

namespace sluice::test {

/// The server's end of a connection.
struct Caller {
  net::Descriptor socket;

  /// Fewer bytes than asked for mean that the caller hung up.
  [[nodiscard]] std::string receive(std::size_t size) const {
    std::string bytes(size, '\0');
    const ssize_t count = size > 0 ? ::recv(socket.get(), bytes.data(), size, MSG_WAITALL) : 0;
    return bytes.substr(0, count > 0 ? static_cast<std::size_t>(count) : 0);
  }

  void send(const std::string& bytes) const {
    ::send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  void wait_for_hang_up() const {
    while (!receive(1).empty()) {
    }
  }
};

/// A server on 127.0.0.1 that plays the next script to each connection, then closes it.
class LoopbackServer {
 public:
  using Script = std::function<void(const Caller&)>;

  explicit LoopbackServer(std::vector<Script> scripts)
      : listener_(::socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    auto* const generic = reinterpret_cast<sockaddr*>(&place);
    if (::bind(listener_.get(), generic, size) != 0 ||
        ::getsockname(listener_.get(), generic, &size) != 0) {
      throw std::runtime_error("cannot bind a loopback port");
    }
    address_ = {"127.0.0.1", ntohs(place.sin_port)};
    // With no script the port is held, and refuses connections.
    if (scripts.empty()) return;
    ::listen(listener_.get(), 8);
    thread_ = std::jthread([this, all = std::move(scripts)] {
      for (const Script& script : all) {
        const Caller caller{net::Descriptor(::accept(listener_.get(), nullptr, nullptr))};
        if (caller.socket.get() >= 0) script(caller);
      }
      ::shutdown(listener_.get(), SHUT_RDWR);
    });
  }

  ~LoopbackServer() { ::shutdown(listener_.get(), SHUT_RDWR); }

  [[nodiscard]] const net::Address& address() const { return address_; }
  [[nodiscard]] int socket() const { return listener_.get(); }

 private:
  net::Descriptor listener_;
  net::Address address_;
  std::jthread thread_;
};

}  // namespace sluice::test
