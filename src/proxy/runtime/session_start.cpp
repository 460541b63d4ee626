#include "net/core/tls_failure.h"
#include "proxy/runtime/session.h"
#include "proxy/runtime/tls.h"

namespace sluice::proxy {

/// The executor that filters get. It keeps neither the session nor the loop alive, as a filter's
/// own thread may hold it for ever.
class ProxySession::Runner final : public Executor {
 public:
  Runner(const std::shared_ptr<net::Loop>& loop, std::weak_ptr<ProxySession> session)
      : loop_(loop), session_(std::move(session)) {}

  void post(Task task) override {
    if (const auto loop = loop_.lock()) loop->post(guarded(std::move(task)));
  }

  void after(Clock::duration delay, Task task) override {
    if (const auto loop = loop_.lock()) loop->after(delay, guarded(std::move(task)));
  }

  [[nodiscard]] bool on_thread() const override {
    const auto loop = loop_.lock();
    return loop && loop->on_thread();
  }

  [[nodiscard]] Clock::time_point now() const override { return Clock::now(); }

 private:
  [[nodiscard]] Task guarded(Task task) const {
    return [weak = session_, task = std::move(task)]() mutable {
      const auto session = weak.lock();
      if (session && session->chain_) session->after([&] { session->chain_->run(task); });
    };
  }

  const std::weak_ptr<net::Loop> loop_;
  const std::weak_ptr<ProxySession> session_;
};

void ProxySession::start(net::Descriptor socket) {
  after([&] {
    const auto certificate = gateway_.tls.get();
    handshake_deadline_ = Clock::now() + limits_.connect_timeout;
    client_.attach(*worker_.loop(), std::move(socket),
                   certificate ? net::accept_tls(*certificate) : nullptr, [this] { after([] {}); });
  });
}

void ProxySession::greet_client() {
  std::optional<Principal> certified;
  if (SSL* const tls = client_.tls()) {
    switch (client_.shake_hands()) {
      case FrameSocket::Handshake::Waiting:
        return;
      case FrameSocket::Handshake::Silent:
        return end(CloseReason::Client);
      case FrameSocket::Handshake::NotTls:
        return end(CloseReason::Tls, LogLevel::Warning,
                   "TLS was expected, and the client sent plain text; check its security.protocol");
      case FrameSocket::Handshake::Failed:
        return end(CloseReason::Tls, LogLevel::Warning, explain_client_failure(tls));
      case FrameSocket::Handshake::Done:
        break;
    }
    connection_.tls = details_of(tls);
    certified = certified_principal(tls);
    if (!connection_.node_id)
      connection_.node_id = gateway_.routes.node_named(connection_.tls->server_name);
  }
  const auto filters = gateway_.filters.get();
  filters_ = filters.get();
  chain_ = Chain::start({filters, &filters->chain}, connection_, std::move(certified),
                        std::make_shared<Runner>(worker_.loop(), weak_from_this()), *this);
}

void ProxySession::dial() {
  gateway_.brokers.dial(connection_.node_id, [weak = weak_from_this(), loop = worker_.loop()](
                                                 Result<Brokers::Dialled> result) {
    loop->post([weak, result = std::move(result)]() mutable {
      if (const auto self = weak.lock()) self->after([&] { self->dialled(std::move(result)); });
    });
  });
}

void ProxySession::dialled(Result<Brokers::Dialled> result) {
  if (!result) return lose_broker(CloseReason::Unreachable, result.error().message);
  broker_address_ = result->address;
  if (result->exact) moves_seen_ = 0;
  const auto context = gateway_.brokers.connection()->tls;
  handshake_deadline_ = Clock::now() + limits_.connect_timeout;
  broker_.attach(*worker_.loop(), std::move(result->socket),
                 context ? net::connect_tls(*context, broker_address_.host) : nullptr,
                 [this] { after([] {}); });
}

void ProxySession::greet_broker() {
  const auto state = broker_.shake_hands();
  if (state == FrameSocket::Handshake::Waiting || state == FrameSocket::Handshake::Done) return;
  const std::string cause =
      state == FrameSocket::Handshake::Silent || !broker_.tls_failed()
          ? "it hung up where TLS was expected; check the port and security.protocol"
          : net::explain_tls_failure(broker_.tls(), broker_address_.host, true).error().message;
  lose_broker(CloseReason::Tls, formatted("broker {}: {}", broker_address_.to_string(), cause));
}

}  // namespace sluice::proxy
