#include "net/http/channel.h"

#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "net/http/credentials.h"

namespace sluice::http {

Channel::Channel(net::Descriptor socket, std::shared_ptr<const ServerCertificate> tls)
    : socket_(std::move(socket)), offer_(std::move(tls)) {}

Moved Channel::plain_result(std::ptrdiff_t count, net::Readiness need) {
  if (count > 0) return count;
  if (count == 0 || (errno != EAGAIN && errno != EINTR)) return std::nullopt;
  need_ = need;
  return 0;
}

Moved Channel::tls_result(std::size_t count) {
  if (count > 0) return count;
  const int failure = SSL_get_error(session_.get(), 0);
  ERR_clear_error();
  if (failure != SSL_ERROR_WANT_READ && failure != SSL_ERROR_WANT_WRITE) return std::nullopt;
  need_ = failure == SSL_ERROR_WANT_READ ? net::Readiness::Read : net::Readiness::Write;
  return 0;
}

Moved Channel::choose_protocol() {
  char first = 0;
  const Moved seen = plain_result(::recv(socket(), &first, 1, MSG_PEEK), net::Readiness::Read);
  if (seen != 1U) return seen;
  const auto tls = std::exchange(offer_, nullptr);
  if (first != tls_handshake) return seen;
  session_.reset(SSL_new(tls->context.get()), SSL_free);
  if (!session_ || SSL_set_fd(session_.get(), socket()) != 1) return std::nullopt;
  SSL_set_accept_state(session_.get());
  return seen;
}

Moved Channel::read(std::span<char> into) {
  if (offer_) {
    if (const Moved seen = choose_protocol(); seen != 1U) return seen;
  }
  if (!session_)
    return plain_result(::recv(socket(), into.data(), into.size(), 0), net::Readiness::Read);
  std::size_t count = 0;
  ERR_clear_error();
  SSL_read_ex(session_.get(), into.data(), into.size(), &count);
  return tls_result(count);
}

Moved Channel::write_tls(std::span<const Bytes> parts) {
  // Short parts share a record, and so a system call.
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  Bytes next = *std::ranges::find_if_not(parts, &Bytes::empty);
  if (next.size() < record.size()) {
    std::size_t size = 0;
    for (const Bytes part : parts) size += part.copy(record.data() + size, record.size() - size);
    next = {record.data(), size};
  }
  std::size_t count = 0;
  ERR_clear_error();
  SSL_write_ex(session_.get(), next.data(), next.size(), &count);
  return tls_result(count);
}

Moved Channel::write(std::span<const Bytes> parts) {
  if (session_) return write_tls(parts);
  std::array<iovec, 4> pieces{};
  std::ranges::transform(parts, pieces.begin(), [](Bytes part) {
    return iovec{const_cast<char*>(part.data()), part.size()};
  });
  const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = parts.size()};
  return plain_result(::sendmsg(socket(), &message, MSG_NOSIGNAL), net::Readiness::Write);
}

void Channel::wait(std::chrono::milliseconds most) const {
  pollfd asked{socket(), static_cast<short>(need_ == net::Readiness::Read ? POLLIN : POLLOUT)};
  ::poll(&asked, 1, static_cast<int>(most.count()));
}

bool Channel::hung_up() const {
  pollfd asked{socket(), POLLRDHUP};
  return ::poll(&asked, 1, 0) > 0;
}

void Channel::end_output() {
  if (session_) SSL_shutdown(session_.get());
  ERR_clear_error();
  session_.reset();
  ::shutdown(socket(), SHUT_WR);
}

void Channel::reset_on_close(bool reset) {
  const linger option{.l_onoff = reset ? 1 : 0, .l_linger = 0};
  ::setsockopt(socket(), SOL_SOCKET, SO_LINGER, &option, sizeof option);
}

}  // namespace sluice::http
