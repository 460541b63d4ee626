#include "proxy/runtime/worker.h"

#include <future>

#include "base/logging/log.h"
#include "proxy/runtime/session.h"

namespace sluice::proxy {
namespace {

/// How often time limits are checked. One sweep costs less than a timer for each connection.
constexpr std::chrono::milliseconds tick_time{200};

}  // namespace

Result<std::unique_ptr<Worker>> Worker::start(ProxyState& state) {
  std::unique_ptr<Worker> worker(new Worker(state, SLUICE_TRY(net::Loop::start())));
  worker->loop_->post([self = worker.get()] { self->tick(); });
  return worker;
}

Worker::~Worker() { loop_->stop(); }

void Worker::adopt(AcceptedClient accepted) {
  ++connections_;
  loop_->post([this, accepted = std::move(accepted)]() mutable {
    const auto& session = sessions_[accepted.id] = std::make_shared<ProxySession>(*this, accepted);
    session->start(std::move(accepted.client.socket));
  });
}

void Worker::release(std::uint64_t id) {
  loop_->post([this, id] {
    sessions_.erase(id);
    --connections_;
  });
}

void Worker::post_to_sessions(void (ProxySession::*call)()) {
  loop_->post([this, call] {
    for (const auto& [id, session] : sessions_) std::invoke(call, session);
  });
}

void Worker::drain() { post_to_sessions(&ProxySession::drain); }
void Worker::cut() { post_to_sessions(&ProxySession::cut); }
void Worker::end_outdated() { post_to_sessions(&ProxySession::end_if_outdated); }

void Worker::catch_up(Clock::duration time) {
  std::promise<void> reached;
  const auto done = reached.get_future();
  loop_->post([reached = std::move(reached)]() mutable { reached.set_value(); });
  done.wait_for(time);
}

void Worker::tick() {
  const auto now = Clock::now();
  heartbeat_ = now;
  for (const auto& [id, session] : sessions_) session->tick(now);
  loop_->after(tick_time, [this] { tick(); });
}

void log_about(const Connection& connection, LogLevel level, std::string_view text) {
  const auto write = level == LogLevel::Info      ? logging::info
                     : level == LogLevel::Warning ? logging::warn
                                                  : logging::error;
  write(formatted("connection {} ({}, {}) {}", connection.id, connection.listener, connection.peer,
                  text));
}

Connection describe(const AcceptedClient& accepted) {
  const ListenerSettings& listener = accepted.gateway->settings;
  return {.id = accepted.id,
          .listener = listener.name,
          .cluster = listener.cluster.place.cluster,
          .peer = net::Address{accepted.client.peer, accepted.client.peer_port}.to_string(),
          .node_id = accepted.node,
          .advertised_host = accepted.gateway->routes.host_for(accepted.client.socket)};
}

}  // namespace sluice::proxy
