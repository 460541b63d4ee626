#include "proxy/runtime/frame_socket.h"

#include <sys/ioctl.h>

#include <array>

namespace sluice::proxy {
namespace {

using net::Moved;
using net::Readiness;

constexpr char tls_alert = 21;
/// How many reads one call may spend on bytes that nobody wants.
constexpr int max_discards = 16;

/// All connections of a thread read through this, so an idle one needs no buffer.
std::span<char> spare() {
  thread_local std::vector<char> bytes(64 * kib);
  return bytes;
}

}  // namespace

void FrameSocket::attach(net::Loop& loop, net::Descriptor socket, net::TlsSession tls,
                         std::function<void()> wake) {
  stream_ = net::NonBlockingStream(std::move(socket));
  open_ = !tls;
  if (tls) {
    SSL_set_mode(tls.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
    // Frames have sizes, so a stream that is cut short shows without TLS saying so.
    SSL_set_options(tls.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_set_default_read_buffer_len(tls.get(), spare().size());
    stream_.start_tls(std::move(tls));
  }
  watch_.emplace(loop, stream_.socket().get(), [this, wake = std::move(wake)](Readiness need) {
    // TLS may have to write in order to read, or the reverse.
    if (stream_.tls() || need == Readiness::Read) readable_ = true;
    if (stream_.tls() || need == Readiness::Write) writable_ = true;
    wake();
  });
}

void FrameSocket::await(bool& ready) {
  ready = false;
  watch_->await(stream_.need());
}

FrameSocket::Handshake FrameSocket::shake_hands() {
  if (!readable_) return Handshake::Waiting;
  if (!greeted_ && SSL_is_server(tls()) == 1) {
    char first = 0;
    const Moved seen = stream_.peek(first);
    if (!seen) return Handshake::Silent;
    if (*seen == 0) {
      await(readable_);
      return Handshake::Waiting;
    }
    if (first != net::tls_handshake && first != tls_alert) return Handshake::NotTls;
  }
  greeted_ = true;
  const Moved done = stream_.shake_hands();
  if (!done)
    return BIO_number_read(SSL_get_rbio(tls())) == 0 ? Handshake::Silent : Handshake::Failed;
  open_ = *done == 1;
  if (!open_) await(readable_);
  return open_ ? Handshake::Done : Handshake::Waiting;
}

Result<bool> FrameSocket::receive(std::vector<std::string>& frames) {
  if (!open_ || ended_ || !readable_) return false;
  const std::span<char> room = framer_.room(spare());
  const std::size_t count = tls() ? read_tls(room) : read_raw(room);
  bytes_read_ += count;
  SLUICE_TRY(framer_.take({room.data(), count}, frames));
  return count > 0;
}

std::size_t FrameSocket::unread_bytes() {
  readable_ = true;
  int arrived = 0;
  ::ioctl(stream_.socket().get(), FIONREAD, &arrived);
  const bool buffered = tls() && SSL_has_pending(tls()) == 1;
  return static_cast<std::size_t>(arrived) + (buffered ? spare().size() : 0);
}

std::size_t FrameSocket::read_raw(std::span<char> into) {
  const Moved moved = stream_.read_raw(into);
  ended_ = !moved;
  // After a short read, another would only find nothing.
  if (moved && *moved < into.size()) await(readable_);
  return moved.value_or(0);
}

std::size_t FrameSocket::read_tls(std::span<char> into) {
  std::size_t total = 0;
  while (total < into.size() && readable_ && !ended_) {
    const Moved moved = stream_.read(into.subspan(total));
    ended_ = !moved;
    if (moved == 0U) await(readable_);
    total += moved.value_or(0);
  }
  return total;
}

void FrameSocket::send(std::string frame) {
  (write_ended_ ? dropped_ : backlog_) += frame.size();
  if (!write_ended_) queue_.push_back(std::move(frame));
}

void FrameSocket::flush() {
  while (open_ && writable_ && backlog_ > 0) {
    const std::size_t count = write();
    bytes_written_ += count;
    backlog_ -= count;
    for (sent_ += count; !queue_.empty() && sent_ >= queue_.front().size(); queue_.pop_front()) {
      sent_ -= queue_.front().size();
    }
  }
}

std::size_t FrameSocket::write() {
  std::array<Bytes, net::NonBlockingStream::max_parts> parts;
  // TLS gets one frame at a time, as it would have to copy several to join them.
  const std::size_t most = tls() ? 1 : parts.size();
  std::size_t used = 0;
  std::size_t offered = 0;
  for (auto frame = queue_.begin(); frame != queue_.end() && used < most; ++frame) {
    parts[used] = Bytes(*frame).substr(used == 0 ? sent_ : 0);
    offered += parts[used++].size();
  }
  const Moved moved = stream_.write(std::span(parts).first(used));
  // A short write shows a full socket, except under TLS, which stops after each record.
  if (moved && *moved < (tls() ? 1 : offered)) await(writable_);
  if (!moved) stop_writing();
  return moved.value_or(0);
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
      tls() && SSL_is_server(tls()) == 0 && bytes_written_ > 0 && bytes_read_ == 0;
  if (backlog_ == 0 && !too_soon && !std::exchange(write_ended_, true)) stream_.end_output();
  for (int reads = 0; readable_ && !ended_ && reads < max_discards; ++reads) read_raw(spare());
  if (readable_ && !ended_) watch_->await(Readiness::Read);
  return ended_ && backlog_ == 0;
}

void FrameSocket::abandon() {
  stop_writing();
  ended_ = true;
}

}  // namespace sluice::proxy
