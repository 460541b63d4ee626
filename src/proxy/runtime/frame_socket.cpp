#include "proxy/runtime/frame_socket.h"

#include <openssl/err.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace sluice::proxy {
namespace {

using net::Readiness;

constexpr char tls_alert = 21;
constexpr char tls_handshake = 22;
/// How many reads one call may spend on bytes that nobody wants.
constexpr int max_discards = 16;

/// All connections of a thread read through this, so an idle one needs no buffer.
std::span<char> spare() {
  thread_local std::vector<char> bytes(64 * kib);
  return bytes;
}

bool would_block(ssize_t count) { return count < 0 && (errno == EAGAIN || errno == EINTR); }

}  // namespace

void FrameSocket::attach(net::Loop& loop, net::Descriptor socket, TlsSession tls,
                         std::function<void()> wake) {
  socket_ = std::move(socket);
  tls_ = std::move(tls);
  open_ = !tls_;
  if (tls_) {
    SSL_set_fd(tls_.get(), socket_.get());
    SSL_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
    // Frames have sizes, so a stream that is cut short shows without TLS saying so.
    SSL_set_options(tls_.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_set_default_read_buffer_len(tls_.get(), spare().size());
  }
  watch_.emplace(loop, socket_.get(), [this, wake = std::move(wake)](Readiness need) {
    // TLS may have to write in order to read, or the reverse.
    if (tls_ || need == Readiness::Read) readable_ = true;
    if (tls_ || need == Readiness::Write) writable_ = true;
    wake();
  });
}

FrameSocket::Handshake FrameSocket::shake_hands() {
  if (!readable_) return Handshake::Waiting;
  ERR_clear_error();
  if (!greeted_ && SSL_is_server(tls_.get()) == 1) {
    char first = 0;
    const ssize_t count = ::recv(socket_.get(), &first, 1, MSG_PEEK);
    if (would_block(count)) {
      readable_ = false;
      watch_->await(Readiness::Read);
      return Handshake::Waiting;
    }
    if (count <= 0) return Handshake::Silent;
    if (first != tls_handshake && first != tls_alert) return Handshake::NotTls;
  }
  greeted_ = true;
  const int status = SSL_do_handshake(tls_.get());
  open_ = status == 1;
  if (open_) return Handshake::Done;
  if (await_tls(status, readable_)) return Handshake::Waiting;
  return BIO_number_read(SSL_get_rbio(tls_.get())) == 0 ? Handshake::Silent : Handshake::Failed;
}

bool FrameSocket::await_tls(int status, bool& ready) {
  const int need = SSL_get_error(tls_.get(), status);
  if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE) {
    tls_failed_ = need == SSL_ERROR_SSL;
    return false;
  }
  ready = false;
  watch_->await(need == SSL_ERROR_WANT_READ ? Readiness::Read : Readiness::Write);
  return true;
}

Result<bool> FrameSocket::receive(std::vector<std::string>& frames) {
  if (!open_ || ended_ || !readable_) return false;
  const std::span<char> room = framer_.room(spare());
  const std::size_t count = tls_ ? read_tls(room) : read(room);
  bytes_read_ += count;
  SLUICE_TRY(framer_.take({room.data(), count}, frames));
  return count > 0;
}

std::size_t FrameSocket::look() {
  readable_ = true;
  int arrived = 0;
  ::ioctl(socket_.get(), FIONREAD, &arrived);
  const bool buffered = tls_ && SSL_has_pending(tls_.get()) == 1;
  return static_cast<std::size_t>(arrived) + (buffered ? spare().size() : 0);
}

std::size_t FrameSocket::read(std::span<char> into) {
  const ssize_t count = ::recv(socket_.get(), into.data(), into.size(), 0);
  ended_ = count <= 0 && !would_block(count);
  // After a short read, another would only find nothing.
  if (!ended_ && std::cmp_less(count, into.size())) {
    readable_ = false;
    watch_->await(Readiness::Read);
  }
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

std::size_t FrameSocket::read_tls(std::span<char> into) {
  std::size_t total = 0;
  ERR_clear_error();
  while (total < into.size()) {
    std::size_t count = 0;
    if (SSL_read_ex(tls_.get(), into.data() + total, into.size() - total, &count) != 1) {
      ended_ = !await_tls(0, readable_);
      break;
    }
    total += count;
  }
  return total;
}

void FrameSocket::send(std::string frame) {
  (write_ended_ ? dropped_ : backlog_) += frame.size();
  if (!write_ended_) queue_.push_back(std::move(frame));
}

void FrameSocket::flush() {
  while (open_ && writable_ && backlog_ > 0) {
    const std::size_t count = tls_ ? write_tls() : write();
    bytes_written_ += count;
    backlog_ -= count;
    for (sent_ += count; !queue_.empty() && sent_ >= queue_.front().size(); queue_.pop_front()) {
      sent_ -= queue_.front().size();
    }
  }
}

std::size_t FrameSocket::write() {
  std::array<iovec, 64> pieces;
  std::size_t used = 0;
  std::size_t offered = 0;
  for (auto frame = queue_.begin(); frame != queue_.end() && used < pieces.size(); ++frame) {
    const std::size_t skip = used == 0 ? sent_ : 0;
    pieces[used++] = {frame->data() + skip, frame->size() - skip};
    offered += frame->size() - skip;
  }
  const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = used};
  const ssize_t count = ::sendmsg(socket_.get(), &message, MSG_NOSIGNAL);
  if (count < 0 && !would_block(count)) {
    stop_writing();
  } else if (std::cmp_less(count, offered)) {
    writable_ = false;
    watch_->await(Readiness::Write);
  }
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

std::size_t FrameSocket::write_tls() {
  const std::string& frame = queue_.front();
  std::size_t count = 0;
  ERR_clear_error();
  if (SSL_write_ex(tls_.get(), frame.data() + sent_, frame.size() - sent_, &count) == 1)
    return count;
  if (!await_tls(0, writable_)) stop_writing();
  return 0;
}

/// What the peer sent before it left can still be read.
void FrameSocket::stop_writing() {
  write_ended_ = true;
  queue_.clear();
  dropped_ += backlog_;
  backlog_ = sent_ = 0;
}

bool FrameSocket::wind_down() {
  if (!open_) return backlog_ == 0;
  flush();
  // A broker that is still at its TLS handshake takes the stream's end for a failure, and drops the
  // requests that came with it. Only an answer shows that it is past that.
  const bool too_soon =
      tls_ && SSL_is_server(tls_.get()) == 0 && bytes_written_ > 0 && bytes_read_ == 0;
  if (backlog_ == 0 && !too_soon && !std::exchange(write_ended_, true)) {
    if (tls_ && !tls_failed_) SSL_shutdown(tls_.get());
    ERR_clear_error();
    ::shutdown(socket_.get(), SHUT_WR);
  }
  for (int reads = 0; readable_ && !ended_ && reads < max_discards; ++reads) read(spare());
  if (readable_ && !ended_) watch_->await(Readiness::Read);
  return ended_ && backlog_ == 0;
}

void FrameSocket::abandon() {
  stop_writing();
  ended_ = true;
}

}  // namespace sluice::proxy
