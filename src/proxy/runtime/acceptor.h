#pragma once

#include <list>
#include <memory>
#include <span>
#include <vector>

#include "net/core/loop.h"
#include "proxy/runtime/worker.h"

namespace sluice::proxy {

/// Takes clients from every port, on a thread of its own, and gives each to the worker that has the
/// fewest. It also notices a worker that a filter has blocked. Destroying it closes the ports.
class Acceptor {
 public:
  struct Entrance {
    Port port;
    Gateway* gateway;
  };

  /// The workers and the gateways outlive it. `room` is how many clients the limit on open
  /// files allows.
  static Result<std::unique_ptr<Acceptor>> start(std::vector<Entrance> entrances,
                                                 std::span<const std::unique_ptr<Worker>> workers,
                                                 const ProxyLimits& limits, std::size_t room);
  ~Acceptor();

 private:
  struct Door {
    Entrance entrance;
    std::optional<net::Duplex> watch;
  };

  Acceptor(std::span<const std::unique_ptr<Worker>> workers, const ProxyLimits& limits,
           std::size_t room, std::unique_ptr<net::Loop> loop)
      : workers_(workers),
        limits_(limits),
        room_(room),
        blocked_(workers.size()),
        loop_(std::move(loop)) {}

  void accept(Door& door);
  void place(AcceptedClient accepted);
  void look_after_workers();
  /// Whether to log a refusal. True at most once a second.
  bool may_complain();

  std::span<const std::unique_ptr<Worker>> workers_;
  const ProxyLimits& limits_;
  /// How many connections the limit on open files allows.
  const std::size_t room_;
  std::vector<bool> blocked_;
  std::uint64_t last_id_ = 0;
  Clock::time_point complained_at_;
  std::unique_ptr<net::Loop> loop_;
  std::list<Door> doors_;
};

/// Whether a worker's loop has been held up for longer than a filter may take.
bool is_blocked(const Worker& worker, const ProxyLimits& limits);

}  // namespace sluice::proxy
