#include "net/core/listener.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "base/core/owned.h"
#include "base/core/strings.h"
#include "net/core/tcp.h"

namespace sluice::net {
namespace {

union SocketAddress {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;

  [[nodiscard]] bool is_v4() const { return any.sa_family == AF_INET; }
  [[nodiscard]] std::uint16_t port() const { return ntohs(is_v4() ? v4.sin_port : v6.sin6_port); }

  [[nodiscard]] std::string host() const {
    std::array<char, INET6_ADDRSTRLEN> text{};
    if (is_v4()) return ::inet_ntop(AF_INET, &v4.sin_addr, text.data(), text.size());
    const bool mapped = IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr);
    return ::inet_ntop(mapped ? AF_INET : AF_INET6, &v6.sin6_addr.s6_addr[mapped ? 12 : 0],
                       text.data(), text.size());
  }
};

/// IPv4 comes first.
Result<std::vector<SocketAddress>> resolve(const Address& address) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int failure =
      ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first);
  if (failure != 0) return fail(Fault::Invalid, "{}", ascii_lower(::gai_strerror(failure)));
  const Owned<addrinfo, ::freeaddrinfo> all(first);
  std::vector<SocketAddress> places;
  for (const addrinfo* next = first; next != nullptr; next = next->ai_next) {
    std::memcpy(&places.emplace_back(), next->ai_addr, next->ai_addrlen);
  }
  std::ranges::stable_partition(places, [](const SocketAddress& place) { return place.is_v4(); });
  return places;
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

/// Puts the bound port in `place`. A failure is an `errno`.
std::expected<Descriptor, int> bind_to(SocketAddress& place) {
  Descriptor socket(::socket(place.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (socket.get() < 0) return std::unexpected(errno);
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!place.is_v4()) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // Connections inherit these. A peer that vanishes from a quiet one is noticed in two minutes.
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 60);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 6);
  socklen_t size = sizeof place;
  if (::bind(socket.get(), &place.any, size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), &place.any, &size) != 0) {
    return std::unexpected(errno);
  }
  return socket;
}

}  // namespace

Result<ListeningSocket> listen_on(const Address& address) {
  const std::string what = "cannot listen on " + address.to_string();
  auto places = resolve(address);
  if (!places) return fail(places.error().within(what));
  int failure = 0;
  for (SocketAddress& place : *places) {
    auto socket = bind_to(place);
    if (socket) return ListeningSocket{*std::move(socket), {address.host, place.port()}};
    failure = socket.error();
    // On the next address, a port that is in use would share its name with another program.
    if (failure != EAFNOSUPPORT && failure != EADDRNOTAVAIL) break;
  }
  return fail(Fault::Io, "{}: {}", what, describe_errno(failure));
}

std::expected<Accepted, NotAccepted> accept_from(const ListeningSocket& listener) {
  SocketAddress peer{};
  socklen_t size = sizeof peer;
  Descriptor socket(
      ::accept4(listener.socket.get(), &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (socket.get() >= 0) return Accepted{std::move(socket), peer.host(), peer.port()};
  const bool gone = errno == EAGAIN || errno == EINTR || errno == ECONNABORTED;
  return std::unexpected(gone ? NotAccepted::Gone : NotAccepted::Starved);
}

std::string local_host(const Descriptor& socket) {
  SocketAddress place{};
  socklen_t size = sizeof place;
  ::getsockname(socket.get(), &place.any, &size);
  return place.host();
}

std::size_t allow_descriptors(std::size_t wanted) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{std::clamp<rlim_t>(wanted, limit.rlim_cur, limit.rlim_max), limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

bool is_loopback(const std::string& host) {
  const auto places = resolve({host});
  return places && std::ranges::all_of(*places, [](const SocketAddress& place) {
           const std::string text = place.host();
           return text.starts_with("127.") || text == "::1";
         });
}

}  // namespace sluice::net
