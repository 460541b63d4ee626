#include "proxy/runtime/proxy.h"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>

#include "base/core/cores.h"
#include "base/core/heap_trimmer.h"
#include "base/logging/log.h"
#include "proxy/policies/built_in.h"
#include "proxy/runtime/acceptor.h"
#include "proxy/runtime/plugins.h"
#include "proxy/runtime/status.h"

namespace sluice::proxy {
namespace {

using Masks = std::vector<mask::MaskPtr>;
using Gateways = std::vector<std::unique_ptr<Gateway>>;

/// The descriptors to ask for beside the two of each connection.
constexpr std::size_t spare_descriptors = 1024;
/// What connections leave of a tight limit, for the acceptor's loop and for what is opened later:
/// look-ups at brokers and registries, scripts' workers, scrapes of the metrics, and a reload's
/// files.
constexpr std::size_t reserved_descriptors = 32;
/// What a busy machine may need to end connections that no filter holds up.
constexpr std::chrono::seconds time_to_unwind{5};

Result<Registry> make_registry(const ProxySettings& settings, Registry registry) {
  add_built_in_filters(registry);
  for (const std::string& path : settings.plugins) SLUICE_TRY(load_plugin(path, registry));
  return registry;
}

Result<Gateways> make_gateways(const ProxySettings& settings, const Registry& registry) {
  Gateways gateways;
  for (const ListenerSettings& listener : settings.listeners) {
    auto gateway = Gateway::make(listener, settings, registry);
    if (!gateway) return fail(gateway.error().within("the listener " + listener.name));
    gateways.push_back(*std::move(gateway));
  }
  return gateways;
}

/// Ends the process after `time`, unless the thread is destroyed first. A filter's code that never
/// returns can be neither interrupted nor left running while what it uses is destroyed.
std::jthread end_process_after(Clock::duration time) {
  return std::jthread([time](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    // The wait's result is of no use: libstdc++ gives false for a stop that comes as it begins.
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    if (stop.stop_requested()) return;
    logging::error("a filter is still running, so the proxy ends without closing its factories");
    std::_Exit(EXIT_FAILURE);
  });
}

/// How many connections fit beside the descriptors that are open, if `allowed` may be.
std::size_t room_for_connections(std::size_t allowed) {
  std::error_code unlisted;
  const auto open =
      std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd", unlisted));
  const std::size_t taken = static_cast<std::size_t>(open) + reserved_descriptors;
  return (allowed - std::min(allowed, taken)) / 2;
}

std::string brokers_place(const ListenerSettings& listener) {
  if (listener.routes_by_sni()) return "brokers share that port as " + listener.advertise.host;
  const unsigned first = listener.listen.port + 1;
  return formatted("brokers have the ports {} to {}", first, first + listener.node_ids.size() - 1);
}

class RunningProxy final : public Proxy {
 public:
  RunningProxy(ProxySettings settings, Registry registry, Gateways gateways)
      : settings_(std::move(settings)),
        registry_(std::move(registry)),
        gateways_(std::move(gateways)),
        state_{settings_.limits} {}

  ~RunningProxy() override {
    draining_ = true;
    trimmer_.reset();
    if (acceptor_) logging::info("the proxy is stopping");
    acceptor_.reset();
    for (const auto& worker : workers_) worker->drain();
    wait_for_connections(Clock::now() + state_.limits.drain_timeout);
    const std::jthread guard = end_process_after(state_.limits.filter_timeout + time_to_unwind);
    for (const auto& worker : workers_) worker->cut();
    for (const auto& gateway : gateways_) gateway->brokers.stop();
    wait_for_connections(Clock::time_point::max());
    for (const auto& gateway : gateways_) gateway->brokers.finish();
    state_.offloading.finish();
    // The last of a connection's filters ends on its own thread, when its work comes back.
    for (const auto& worker : workers_)
      worker->catch_up(state_.limits.filter_timeout + 2 * time_to_unwind);
  }

  Result<> start() {
    masks_.set(std::make_shared<Masks>(settings_.masks));
    std::vector<Acceptor::Entrance> entrances;
    const std::size_t wanted = 2 * state_.limits.max_connections + spare_descriptors;
    const std::size_t allowed = net::allow_descriptors(wanted);
    for (const auto& gateway : gateways_) {
      auto ports = bind_ports(gateway->settings);
      if (!ports) return fail(ports.error().within("the listener " + gateway->settings.name));
      gateway->settings.listen = ports->front().listener.address;
      for (Port& port : *ports) entrances.emplace_back(std::move(port), gateway.get());
    }
    const unsigned threads = settings_.threads != 0 ? settings_.threads : usable_cores();
    while (workers_.size() < threads) workers_.push_back(SLUICE_TRY(Worker::start(state_)));
    trimmer_.emplace([this] {
      for (const auto& worker : workers_) worker->loop()->post(trim_own_heap);
    });
    if (settings_.metrics)
      status_ = SLUICE_TRY(StatusServer::start(*settings_.metrics, status_sources()));
    const std::size_t room = room_for_connections(allowed);
    if (room == 0) {
      return fail(
          Fault::Limit,
          "the limit of {} open files leaves no room for a connection; raise it with ulimit -n",
          allowed);
    }
    acceptor_ = SLUICE_TRY(Acceptor::start(std::move(entrances), workers_, state_.limits, room));

    if (room < state_.limits.max_connections) {
      logging::warn(
          formatted("the limit of {} open files allows {} connections, and "
                    "max_connections is {}; raise it with ulimit -n",
                    allowed, room, state_.limits.max_connections));
    }
    for (const auto& gateway : gateways_) {
      const ListenerSettings& listener = gateway->settings;
      logging::info(formatted("listener {} is on {}, for the cluster {}; {}", listener.name,
                              listener.listen.to_string(), listener.cluster.place.cluster,
                              brokers_place(listener)));
      gateway->brokers.watch();
    }
    if (status_)
      logging::info(formatted("metrics are on http://{}/metrics", status_->address().to_string()));
    logging::info("the proxy is running");
    return {};
  }

  [[nodiscard]] std::vector<net::Address> addresses() const override {
    std::vector<net::Address> all;
    all.reserve(gateways_.size());
    for (const auto& gateway : gateways_) all.push_back(gateway->settings.listen);
    return all;
  }

  void reload(Result<ProxySettings> settings) override {
    const auto done = settings.and_then([this](ProxySettings& next) { return take(next); });
    if (!done) logging::error("kept the old settings: " + done.error().message);
  }

 private:
  Result<> take(ProxySettings& next) {
    if (!std::ranges::equal(next.listeners, settings_.listeners, {}, &ListenerSettings::name,
                            &ListenerSettings::name)) {
      return fail(Fault::Invalid, "to add, remove, rename or reorder listeners takes a restart");
    }
    mask::keep_unchanged(*masks_.get(), next.masks);
    std::vector<Gateway::Changeable> changes;
    for (std::size_t i = 0; i < gateways_.size(); ++i) {
      auto change = gateways_[i]->prepare(next.listeners[i], next, registry_);
      if (!change) return fail(change.error().within("the listener " + next.listeners[i].name));
      changes.push_back(*std::move(change));
    }
    masks_.set(std::make_shared<Masks>(next.masks));
    bool outdated = false;
    for (std::size_t i = 0; i < gateways_.size(); ++i) {
      if (!gateways_[i]->apply(std::move(changes[i]))) continue;
      outdated = true;
      logging::info(
          formatted("the listener {} has other filters now, so its clients have to connect again",
                    next.listeners[i].name));
    }
    if (outdated) {
      for (const auto& worker : workers_) worker->end_outdated();
      for (const auto& worker : workers_) worker->catch_up(state_.limits.filter_timeout);
    }
    logging::info(
        "reloaded the certificates, roles, masks and filters; other changes take a restart");
    return {};
  }

  StatusSources status_sources() {
    StatusSources seen{.masks = [this] { return *masks_.get(); },
                       .unready = [this] { return unready(); }};
    for (const auto& gateway : gateways_) {
      seen.listeners.push_back(
          {gateway->settings.name, &gateway->stats, [&filters = gateway->filters] {
             const auto now = filters.get();
             return std::shared_ptr<const ConfiguredFilters>(now, &now->chain.definitions);
           }});
    }
    return seen;
  }

  [[nodiscard]] std::optional<std::string> unready() const {
    if (draining_) return "the proxy is stopping";
    for (const auto& worker : workers_) {
      if (is_blocked(*worker, state_.limits)) return "an event loop is blocked";
    }
    // The cause is in the log. It names real addresses, and this answer needs no login.
    for (const auto& gateway : gateways_) {
      if (!gateway->brokers.in_reach())
        return formatted("the cluster {} is out of reach", gateway->settings.cluster.place.cluster);
    }
    return std::nullopt;
  }

  void wait_for_connections(Clock::time_point deadline) const {
    const auto busy = [](const auto& worker) { return worker->connections() > 0; };
    while (std::ranges::any_of(workers_, busy) && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  const ProxySettings settings_;
  const Registry registry_;
  const Gateways gateways_;
  Reloadable<Masks> masks_;
  ProxyState state_;
  std::atomic<bool> draining_ = false;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::optional<HeapTrimmer> trimmer_;
  std::unique_ptr<StatusServer> status_;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace

Result<std::unique_ptr<Proxy>> Proxy::start(ProxySettings settings, const Registry& extra) {
  // Frames come and go by the megabyte. Memory that the system took back each time would cost a
  // page fault for every 4 KiB that passes.
  keep_freed_memory();
  Registry registry = SLUICE_TRY(make_registry(settings, extra));
  Gateways gateways = SLUICE_TRY(make_gateways(settings, registry));
  auto proxy =
      std::make_unique<RunningProxy>(std::move(settings), std::move(registry), std::move(gateways));
  SLUICE_TRY(proxy->start());
  return proxy;
}

Result<> Proxy::check(const ProxySettings& settings) {
  return make_gateways(settings, SLUICE_TRY(make_registry(settings, {})))
      .transform([](const Gateways&) {});
}

}  // namespace sluice::proxy
