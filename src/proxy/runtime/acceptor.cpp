#include "proxy/runtime/acceptor.h"

#include <algorithm>

#include "base/logging/log.h"

namespace sluice::proxy {
namespace {

using namespace std::chrono_literals;

/// A loop that is this late gets new clients only if all are.
constexpr auto slow_loop = 1s;
constexpr auto look_time = 250ms;
constexpr int accepts_in_a_turn = 64;

}  // namespace

bool is_blocked(const Worker& worker, const ProxyLimits& limits) {
  return worker.delay() > slow_loop + limits.filter_timeout;
}

Result<std::unique_ptr<Acceptor>> Acceptor::start(std::vector<Entrance> entrances,
                                                  std::span<const std::unique_ptr<Worker>> workers,
                                                  const ProxyLimits& limits, std::size_t room) {
  std::unique_ptr<Acceptor> made(
      new Acceptor(workers, limits, room, SLUICE_TRY(net::Loop::start())));
  made->loop_->post([self = made.get(), entrances = std::move(entrances)]() mutable {
    for (Entrance& entrance : entrances) {
      Door& door = self->doors_.emplace_back(std::move(entrance));
      door.watch.emplace(*self->loop_, door.entrance.port.listener.socket.get(),
                         [self, &door](net::Readiness) { self->accept(door); });
      door.watch->await(net::Readiness::Read);
    }
    self->look_after_workers();
  });
  return made;
}

Acceptor::~Acceptor() { loop_->stop(); }

void Acceptor::accept(Door& door) {
  const auto& [port, gateway] = door.entrance;
  for (int turn = 0; turn < accepts_in_a_turn; ++turn) {
    auto client = net::accept_from(port.listener);
    if (client) {
      place({*std::move(client), ++last_id_, gateway, port.node});
    } else if (client.error() == net::NotAccepted::Starved) {
      if (may_complain())
        logging::error("clients have to wait, as the process has run out of descriptors or memory");
      return loop_->after(look_time, [this, &door] { accept(door); });
    } else {
      break;
    }
  }
  door.watch->await(net::Readiness::Read);
}

void Acceptor::place(AcceptedClient accepted) {
  ListenerStats& stats = accepted.gateway->stats;
  ++stats.accepted;
  std::size_t open = 0;
  for (const auto& worker : workers_) open += worker->connections();
  if (open >= std::min(limits_.max_connections, room_)) {
    ++stats.ended[std::to_underlying(CloseReason::Full)];
    if (may_complain()) {
      log_about(describe(accepted), LogLevel::Warning,
                formatted("closed: {} are open already ({})", open,
                          room_ < limits_.max_connections ? "the limit on open files"
                                                          : "proxy.limits.max_connections"));
    }
    return;
  }
  const auto burden = [](const auto& worker) {
    return std::pair(worker->delay() > slow_loop, worker->connections());
  };
  (*std::ranges::min_element(workers_, {}, burden))->adopt(std::move(accepted));
}

void Acceptor::look_after_workers() {
  for (std::size_t i = 0; i < workers_.size(); ++i) {
    const bool blocked = is_blocked(*workers_[i], limits_);
    if (blocked && !blocked_[i]) {
      const ConfiguredFilter* const filter = workers_[i]->running();
      logging::error(formatted(
          "{} has blocked event loop {}, whose {} connections wait; new ones go to the other loops",
          filter != nullptr ? "the filter " + filter->name() : "something", i,
          workers_[i]->connections()));
    }
    if (!blocked && blocked_[i]) logging::info(formatted("event loop {} runs again", i));
    blocked_[i] = blocked;
  }
  loop_->after(look_time, [this] { look_after_workers(); });
}

bool Acceptor::may_complain() {
  const auto now = Clock::now();
  if (now < complained_at_ + 1s) return false;
  complained_at_ = now;
  return true;
}

}  // namespace sluice::proxy
