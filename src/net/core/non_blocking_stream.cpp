#include "net/core/non_blocking_stream.h"

#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <stdexcept>

#include "net/core/openssl.h"

namespace sluice::net {
namespace {

TlsSession new_tls(SSL_CTX* context) {
  TlsSession tls(SSL_new(context));
  if (!tls) throw std::runtime_error("TLS failed: " + openssl_reason());
  return tls;
}

}  // namespace

TlsSession accept_tls(const ServerCertificate& certificate) {
  TlsSession tls = new_tls(certificate.context.get());
  SSL_set_accept_state(tls.get());
  return tls;
}

TlsSession connect_tls(const TlsContext& context, const std::string& host) {
  TlsSession tls = new_tls(context.native());
  if (!name_peer(tls.get(), host, context.verifies_host())) {
    throw std::runtime_error("TLS cannot use the broker's host name: " + openssl_reason());
  }
  SSL_set_connect_state(tls.get());
  return tls;
}

void NonBlockingStream::start_tls(TlsSession tls) {
  tls_ = std::move(tls);
  SSL_set_fd(tls_.get(), socket_.get());
}

Moved NonBlockingStream::plain_result(std::ptrdiff_t count, Readiness need) {
  need_ = need;
  if (count > 0) return count;
  if (count == 0 || (errno != EAGAIN && errno != EINTR)) return std::nullopt;
  return 0;
}

Moved NonBlockingStream::tls_result(int status, std::size_t count) {
  if (status == 1) return count;
  const int failure = SSL_get_error(tls(), status);
  if (failure != SSL_ERROR_WANT_READ && failure != SSL_ERROR_WANT_WRITE) {
    tls_failed_ = failure == SSL_ERROR_SSL;
    return std::nullopt;
  }
  need_ = failure == SSL_ERROR_WANT_READ ? Readiness::Read : Readiness::Write;
  return 0;
}

Moved NonBlockingStream::shake_hands() {
  ERR_clear_error();
  return tls_result(SSL_do_handshake(tls()), 1);
}

Moved NonBlockingStream::peek(char& next) {
  return plain_result(::recv(socket_.get(), &next, 1, MSG_PEEK), Readiness::Read);
}

Moved NonBlockingStream::read_raw(std::span<char> into) {
  return plain_result(::recv(socket_.get(), into.data(), into.size(), 0), Readiness::Read);
}

Moved NonBlockingStream::read(std::span<char> into) {
  if (!tls_) return read_raw(into);
  std::size_t count = 0;
  ERR_clear_error();
  const int status = SSL_read_ex(tls(), into.data(), into.size(), &count);
  return tls_result(status, count);
}

Moved NonBlockingStream::write_tls(std::span<const Bytes> parts) {
  // Short parts share a record, and so a system call. A single part is never copied.
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  Bytes next = *std::ranges::find_if_not(parts.begin(), parts.end() - 1, &Bytes::empty);
  if (parts.size() > 1 && next.size() < record.size()) {
    std::size_t size = 0;
    for (const Bytes part : parts) size += part.copy(record.data() + size, record.size() - size);
    next = {record.data(), size};
  }
  std::size_t count = 0;
  ERR_clear_error();
  const int status = SSL_write_ex(tls(), next.data(), next.size(), &count);
  return tls_result(status, count);
}

Moved NonBlockingStream::write(std::span<const Bytes> parts) {
  if (tls_) return write_tls(parts);
  std::array<iovec, max_parts> pieces;
  std::ranges::transform(parts, pieces.begin(), [](Bytes part) {
    return iovec{const_cast<char*>(part.data()), part.size()};
  });
  const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = parts.size()};
  return plain_result(::sendmsg(socket_.get(), &message, MSG_NOSIGNAL), Readiness::Write);
}

void NonBlockingStream::wait(std::chrono::milliseconds most) const {
  pollfd asked{socket_.get(), static_cast<short>(need_ == Readiness::Read ? POLLIN : POLLOUT)};
  ::poll(&asked, 1, static_cast<int>(most.count()));
}

bool NonBlockingStream::hung_up() const {
  pollfd asked{socket_.get(), POLLRDHUP};
  return ::poll(&asked, 1, 0) > 0;
}

void NonBlockingStream::end_output() {
  if (tls_ && !tls_failed_) SSL_shutdown(tls());
  ERR_clear_error();
  ::shutdown(socket_.get(), SHUT_WR);
}

void NonBlockingStream::reset_on_close(bool reset) {
  const linger option{.l_onoff = reset ? 1 : 0, .l_linger = 0};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_LINGER, &option, sizeof option);
}

}  // namespace sluice::net
