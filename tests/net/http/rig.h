#pragma once

#include <gmock/gmock.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <atomic>
#include <thread>

#include "base/core/owned.h"
#include "net/core/descriptor.h"
#include "net/http/server.h"
#include "support/expect.h"

namespace sluice::http {

using namespace std::chrono_literals;
using test::must;
using testing::HasSubstr;
using testing::Not;

inline const GiveUp never = [] { return false; };

/// Whether `condition` comes to hold.
inline bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 10'000 && !condition(); ++tries) std::this_thread::sleep_for(2ms);
  return condition();
}

inline std::string get(const std::string& target, const std::string& headers = "") {
  return "GET " + target + " HTTP/1.1\r\nHost: h\r\n" + headers + "\r\n";
}

/// The head of a POST. With no length, its body is in chunks.
inline std::string post(const std::string& target, std::optional<std::size_t> length,
                        const std::string& headers = "") {
  const std::string framing =
      length ? "Content-Length: " + std::to_string(*length) : "Transfer-Encoding: chunked";
  return "POST " + target + " HTTP/1.1\r\nHost: h\r\n" + framing + "\r\n" + headers + "\r\n";
}

struct Answer {
  int status = 0;
  std::string head;
  std::string body;
  /// False if the body was cut.
  bool whole = false;
};

/// A blocking client that sends whatever it is given.
class Client {
 public:
  explicit Client(const net::Address& address, bool tls = false) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const std::string port = std::to_string(address.port);
    if (::getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found) != 0) {
      throw std::runtime_error("no IP address");
    }
    const Owned<addrinfo, ::freeaddrinfo> place(found);
    socket_ = net::Descriptor(::socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval patience{.tv_sec = 20};
    ::setsockopt(socket(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (::connect(socket(), place->ai_addr, place->ai_addrlen) != 0) {
      throw std::runtime_error("cannot connect");
    }
    if (!tls) return;
    const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
    session_.reset(SSL_new(context.get()));
    // Or it would write an alert to the closed socket, and raise SIGPIPE.
    SSL_set_options(session(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_set_fd(session(), socket());
    if (SSL_connect(session()) != 1) throw std::runtime_error("the handshake failed");
  }

  [[nodiscard]] int socket() const { return socket_.get(); }
  [[nodiscard]] SSL* session() const { return session_.get(); }
  [[nodiscard]] bool was_reset() const { return reset_; }

  /// Whether all of it was taken.
  bool send(const std::string& bytes) const {
    return std::cmp_equal(
        bytes.size(), session_ ? SSL_write(session(), bytes.data(), static_cast<int>(bytes.size()))
                               : ::send(socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
  }

  Answer ask(const std::string& request) {
    send(request);
    return answer();
  }

  Answer head() {
    Answer got{.head = through("\r\n\r\n")};
    if (got.head.starts_with("HTTP/1.1 ")) got.status = std::stoi(got.head.substr(9, 3));
    return got;
  }

  Answer answer() {
    Answer got = head();
    if (const std::size_t at = got.head.find("Content-Length: "); at != std::string::npos) {
      const std::size_t length = std::stoul(got.head.substr(at + 16));
      got.body = take(length);
      got.whole = got.body.size() == length;
    } else if (got.head.contains("chunked")) {
      std::optional<std::string> next;
      while ((next = chunk()) && !next->empty()) got.body += *next;
      got.whole = next.has_value();
    } else {
      got.body = rest();
      got.whole = got.status != 0 && !reset_;
    }
    return got;
  }

  /// Empty for the last, and none if the answer is cut.
  std::optional<std::string> chunk() {
    const std::string line = through("\r\n");
    if (line.empty()) return std::nullopt;
    std::string bytes = take(std::stoul(line, nullptr, 16));
    if (take(2) != "\r\n") return std::nullopt;
    return bytes;
  }

  /// All that comes before the server closes the connection.
  std::string rest() { return take(std::string::npos); }

 private:
  bool more() {
    std::array<char, 64 * kib> bytes;
    errno = 0;
    const auto count = session_ ? SSL_read(session(), bytes.data(), bytes.size())
                                : ::recv(socket(), bytes.data(), bytes.size(), 0);
    if (count > 0) {
      unread_.append(bytes.data(), static_cast<std::size_t>(count));
      return true;
    }
    if (errno == EAGAIN) throw std::runtime_error("the server neither sent nor closed");
    reset_ = reset_ || errno == ECONNRESET;
    return false;
  }

  std::string take(std::size_t size) {
    while (unread_.size() < size && more()) {
    }
    std::string taken = unread_.substr(0, size);
    unread_.erase(0, size);
    return taken;
  }

  std::string through(const std::string& end) {
    while (!unread_.contains(end)) {
      if (!more()) return "";
    }
    return take(unread_.find(end) + end.size());
  }

  net::Descriptor socket_;
  Owned<SSL, SSL_free> session_;
  std::string unread_;
  bool reset_ = false;
};

/// A server on a loopback port. "/" echoes its body, "/denied" is answered from its head, and
/// "/upload" is an upload. That and any other path go to the test's handler.
class Rig : public Service {
 public:
  using Handler = std::function<void(Exchange&)>;
  static constexpr std::size_t max_body = mib;

  explicit Rig(Options options = {}, Handler handler = {})
      : tls_(options.tls != nullptr), handler_(std::move(handler)) {
    if (options.listen.host.empty()) options.listen.host = "127.0.0.1";
    server = must(HttpServer::start(options, *this));
  }
  ~Rig() override { server.reset(); }

  [[nodiscard]] Client connect() const { return Client(server->address(), tls_); }

  std::variant<BodyIntake, HttpServerResponse> admit(const HttpServerRequest& request) override {
    ++admitted;
    const std::string first = request.path.empty() ? "" : request.path.front();
    if (first == "denied") return HttpServerResponse{.status = 401, .body = "denied"};
    if (first == "throw") throw std::runtime_error("from admit");
    return BodyIntake{.upload = first == "upload", .max_body = max_body};
  }

  void handle(Exchange& exchange) override {
    if (exchange.request().path.empty()) {
      return exchange.respond({.body = std::string(exchange.body())});
    }
    handler_(exchange);
    ++handled;
  }

  HttpServerResponse refuse(const HttpServerRequest& request, int status,
                            std::string_view reason) override {
    return {status, {{"Peer", request.peer}}, std::string(reason)};
  }

  std::atomic<int> admitted = 0;
  /// Calls of the test's handler that have returned.
  std::atomic<int> handled = 0;
  std::unique_ptr<HttpServer> server;

 private:
  bool tls_;
  Handler handler_;
};

/// A new key and its self-signed certificate, in PEM.
TlsFiles make_pem(long serial = 1, const char* password = nullptr);
std::shared_ptr<const ServerCertificate> make_credentials(long serial = 1);

}  // namespace sluice::http
