#include "net/core/stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "net/core/openssl.h"
#include "net/core/tcp.h"
#include "net/core/tls.h"
#include "net/core/tls_failure.h"

namespace sluice::net {

using std::chrono::milliseconds;

/// The socket and its TLS state, which stay in one place because OpenSSL points at them.
class BlockingStream::Channel {
 public:
  Channel(Descriptor socket, std::string host, const CancelSignal& cancel)
      : socket_(std::move(socket)), host_(std::move(host)), cancel_(&cancel) {}

  Result<> start_tls(const TlsContext& context, milliseconds timeout) {
    ssl_.reset(SSL_new(context.native()));
    BIO* const bio = ssl_ ? BIO_new(bio_method()) : nullptr;
    if (bio == nullptr) return fail(Fault::Unavailable, "TLS failed: {}", openssl_reason());
    BIO_set_data(bio, this);
    BIO_set_init(bio, 1);
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_cert_cb(ssl_.get(), on_certificate_request, this);
    if (!name_peer(ssl_.get(), host_, context.verifies_host())) {
      return fail(Fault::Denied, "TLS cannot use the host name: {}", openssl_reason());
    }
    return drive_tls([this] { return SSL_connect(ssl_.get()); }, timeout);
  }

  Result<std::size_t> read_some(std::span<char> into, milliseconds timeout) {
    if (!ssl_) {
      return drive_plain([&] { return receive(into.data(), into.size()); }, POLLIN, timeout);
    }
    std::size_t count = 0;
    SLUICE_TRY(drive_tls([&] { return SSL_read_ex(ssl_.get(), into.data(), into.size(), &count); },
                         timeout));
    return count;
  }

  Result<std::size_t> write_some(Bytes bytes, milliseconds timeout) {
    const char* const data = std::to_address(bytes.begin());
    if (!ssl_) return drive_plain([&] { return send(data, bytes.size()); }, POLLOUT, timeout);
    std::size_t count = 0;
    SLUICE_TRY(
        drive_tls([&] { return SSL_write_ex(ssl_.get(), data, bytes.size(), &count); }, timeout));
    if (!ended_) return count;
    // In TLS 1.3 a peer refuses a certificate after the handshake. Its alert is waiting to be read.
    std::array<char, kib> ignored{};
    while (true) SLUICE_TRY(read_some(ignored, timeout));
  }

  [[nodiscard]] bool hung_up() const { return hung_up_; }
  [[nodiscard]] bool timed_out() const { return timed_out_; }
  [[nodiscard]] bool certificate_requested() const { return certificate_requested_; }

 private:
  /// The number of bytes moved; 0 when the caller must wait, or the connection has ended.
  std::size_t moved(ssize_t count) {
    if (count > 0) return static_cast<std::size_t>(count);
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) ended_ = count == 0 ? EPIPE : errno;
    return 0;
  }
  std::size_t receive(char* into, std::size_t size) {
    return moved(::recv(socket_.get(), into, size, 0));
  }
  std::size_t send(const char* from, std::size_t size) {
    return moved(::send(socket_.get(), from, size, MSG_NOSIGNAL));
  }

  std::unexpected<Error> ending() {
    const int code = ended_.value_or(EPIPE);
    hung_up_ = code == EPIPE || code == ECONNRESET;
    return fail(Fault::Unavailable, "{}",
                hung_up_ ? "it closed the connection" : describe_errno(code));
  }

  Result<> wait(short events, milliseconds timeout) {
    std::array watched{pollfd{.fd = socket_.get(), .events = events}};
    timed_out_ = !SLUICE_TRY(cancel_->wait(watched, timeout));
    if (timed_out_) return no_answer(timeout);
    return {};
  }

  Result<std::size_t> drive_plain(auto step, short events, milliseconds timeout) {
    while (true) {
      SLUICE_TRY(cancel_->check());
      if (const std::size_t count = step(); count > 0) return count;
      if (ended_) return ending();
      SLUICE_TRY(wait(events, timeout));
    }
  }

  Result<> drive_tls(auto step, milliseconds timeout) {
    while (true) {
      SLUICE_TRY(cancel_->check());
      ERR_clear_error();
      const int status = step();
      if (status > 0) return {};
      const int need = SSL_get_error(ssl_.get(), status);
      if (need == SSL_ERROR_SSL) {
        return explain_tls_failure(ssl_.get(), host_, certificate_requested_);
      }
      if (ended_ || (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE)) return ending();
      SLUICE_TRY(wait(need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, timeout));
    }
  }

  static int on_certificate_request(SSL* /*ssl*/, void* channel) {
    static_cast<Channel*>(channel)->certificate_requested_ = true;
    return 1;
  }

  // OpenSSL's own socket BIO raises SIGPIPE. This one also never reports the connection's end to
  // OpenSSL, which would then refuse to read the alert that says why. `ended_` carries it instead.

  static int bio_read(BIO* bio, char* into, std::size_t size, std::size_t* count) {
    BIO_clear_retry_flags(bio);
    *count = static_cast<Channel*>(BIO_get_data(bio))->receive(into, size);
    if (*count == 0) BIO_set_retry_read(bio);
    return *count > 0 ? 1 : 0;
  }

  static int bio_write(BIO* bio, const char* from, std::size_t size, std::size_t* count) {
    auto* const channel = static_cast<Channel*>(BIO_get_data(bio));
    BIO_clear_retry_flags(bio);
    *count = channel->send(from, size);
    if (channel->ended_) *count = size;
    if (*count == 0) BIO_set_retry_write(bio);
    return *count > 0 ? 1 : 0;
  }

  static const BIO_METHOD* bio_method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "stream");
      BIO_meth_set_read_ex(made, bio_read);
      BIO_meth_set_write_ex(made, bio_write);
      BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long {
        return command == BIO_CTRL_FLUSH ? 1 : 0;
      });
      return made;
    }();
    return method;
  }

  Descriptor socket_;
  std::string host_;
  const CancelSignal* cancel_;
  Owned<SSL, SSL_free> ssl_;
  /// The `errno` that ended the connection.
  std::optional<int> ended_;
  bool hung_up_ = false;
  bool timed_out_ = false;
  bool certificate_requested_ = false;
};

BlockingStream::BlockingStream(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}
BlockingStream::BlockingStream(BlockingStream&&) noexcept = default;
BlockingStream& BlockingStream::operator=(BlockingStream&&) noexcept = default;
BlockingStream::~BlockingStream() = default;

Result<BlockingStream> BlockingStream::connect(const Address& address, const CancelSignal& cancel,
                                               milliseconds timeout) {
  Descriptor socket = SLUICE_TRY(connect_tcp(address, cancel, timeout));
  return BlockingStream(std::make_unique<Channel>(std::move(socket), address.host, cancel));
}

Result<> BlockingStream::start_tls(const TlsContext& context, milliseconds timeout) {
  return channel_->start_tls(context, timeout);
}

Result<> BlockingStream::write(Bytes bytes, milliseconds timeout) {
  while (!bytes.empty()) bytes.remove_prefix(SLUICE_TRY(channel_->write_some(bytes, timeout)));
  return {};
}

Result<> BlockingStream::read(std::span<char> into, milliseconds timeout) {
  while (!into.empty()) {
    const std::size_t count = SLUICE_TRY(channel_->read_some(into, timeout));
    into = into.subspan(count);
  }
  return {};
}

bool BlockingStream::hung_up() const { return channel_->hung_up(); }
bool BlockingStream::timed_out() const { return channel_->timed_out(); }
bool BlockingStream::certificate_requested() const { return channel_->certificate_requested(); }

}  // namespace sluice::net
