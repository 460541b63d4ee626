#include "net/core/tcp.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

#include "base/core/owned.h"
#include "base/core/strings.h"
#include "base/core/timestamp.h"

namespace sluice::net {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

/// How long one address has to itself before the next is tried beside it (RFC 8305).
constexpr milliseconds head_start = 250ms;

/// A name look-up. It is shared with a thread that is left to finish alone when the caller stops
/// waiting, because `getaddrinfo` cannot be interrupted.
struct Lookup {
  Address address;
  Owned<addrinfo, ::freeaddrinfo> found;
  int status = 0;
  CancelSignal done;

  void run(int flags) {
    const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* list = nullptr;
    status =
        ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &list);
    found.reset(list);
  }
};

Result<std::shared_ptr<Lookup>> resolve(const Address& address, const CancelSignal& cancel,
                                        milliseconds timeout) {
  auto lookup = std::make_shared<Lookup>();
  lookup->address = address;
  lookup->run(AI_NUMERICHOST);
  if (lookup->status == 0) return lookup;
  if (lookup->done.descriptor() < 0) return fail(Fault::Unavailable, "too many open files");
  try {
    std::thread([lookup] {
      lookup->run(0);
      lookup->done.fire();
    }).detach();
  } catch (const std::system_error&) {
    return fail(Fault::Unavailable, "cannot start a thread to look the host name up");
  }
  std::array watched{pollfd{.fd = lookup->done.descriptor(), .events = POLLIN}};
  SLUICE_TRY(cancel.wait(watched, timeout));
  if (!lookup->done.fired()) {
    return fail(Fault::Unavailable, "cannot resolve the host name: {}",
                no_answer(timeout).error().message);
  }
  if (lookup->status != 0) {
    return fail(Fault::Unavailable, "cannot resolve the host name: {}",
                ascii_lower(::gai_strerror(lookup->status)));
  }
  return lookup;
}

/// Connections under way, of which the first to finish wins.
class Race {
 public:
  void start(const addrinfo& to) {
    Descriptor socket(::socket(to.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket.get() < 0 ||
        (::connect(socket.get(), to.ai_addr, to.ai_addrlen) != 0 && errno != EINPROGRESS)) {
      note(errno);
      return;
    }
    watched_.push_back({.fd = socket.get(), .events = POLLOUT});
    sockets_.push_back(std::move(socket));
  }

  /// Waits for one connection to succeed or fail. Gives the socket on success.
  Result<std::optional<Descriptor>> wait(const CancelSignal& cancel, milliseconds timeout) {
    if (empty() || !SLUICE_TRY(cancel.wait(watched_, timeout))) return std::nullopt;
    const auto ready = std::ranges::find_if(watched_, &pollfd::revents);
    const auto place = sockets_.begin() + (ready - watched_.begin());
    Descriptor socket = std::move(*place);
    sockets_.erase(place);
    watched_.erase(ready);
    int code = 0;
    socklen_t size = sizeof code;
    if (::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &code, &size) != 0) code = errno;
    if (code == 0) return socket;
    note(code);
    return std::nullopt;
  }

  [[nodiscard]] bool empty() const { return sockets_.empty(); }
  [[nodiscard]] int failure() const { return failure_; }

 private:
  /// A refusal says more than the complaint of a machine that has no IPv6.
  void note(int code) {
    if (failure_ != ECONNREFUSED) failure_ = code;
  }

  std::vector<Descriptor> sockets_;
  std::vector<pollfd> watched_;
  int failure_ = 0;
};

}  // namespace

std::unexpected<Error> no_answer(milliseconds timeout) {
  return fail(Fault::Unavailable, "no answer within {:.3g} s",
              std::chrono::duration<double>(timeout).count());
}

std::string describe_errno(int code) { return ascii_lower(std::generic_category().message(code)); }

Result<Descriptor> connect_tcp(const Address& address, const CancelSignal& cancel,
                               milliseconds timeout) {
  SLUICE_TRY(cancel.check());
  const auto start = Clock::now();
  const auto lookup = SLUICE_TRY(resolve(address, cancel, timeout));
  Race race;
  for (const addrinfo* next = lookup->found.get(); next != nullptr || !race.empty();) {
    const auto left = timeout - std::chrono::floor<milliseconds>(Clock::now() - start);
    if (left <= 0ms) return no_answer(timeout);
    if (next != nullptr) race.start(*std::exchange(next, next->ai_next));
    auto socket = SLUICE_TRY(race.wait(cancel, next ? std::min(left, head_start) : left));
    if (!socket) continue;
    // SO_RCVBUF is left alone: setting it would switch the kernel's own tuning off.
    const int on = 1;
    ::setsockopt(socket->get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ::setsockopt(socket->get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    return *std::move(socket);
  }
  return fail(Fault::Unavailable, "{}", describe_errno(race.failure()));
}

}  // namespace sluice::net
