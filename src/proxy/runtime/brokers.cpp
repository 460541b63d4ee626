#include "proxy/runtime/brokers.h"

#include <algorithm>

#include "base/core/exhaustion.h"
#include "base/logging/log.h"
#include "kafka/client/connection.h"
#include "net/core/tcp.h"
#include "sluice/wire/messages/metadata.h"

namespace sluice::proxy {
namespace {

using namespace std::chrono_literals;

constexpr auto look_while_well = 5s;
constexpr auto look_while_troubled = 1s;
constexpr auto shun_time = 10s;
constexpr std::size_t dials_at_once = 16;

}  // namespace

Brokers::Brokers(const UpstreamSettings& cluster, std::chrono::milliseconds timeout)
    : cluster_(cluster), timeout_(timeout) {
  renew(cluster.connection);
}

Brokers::~Brokers() {
  stop();
  if (watcher_.joinable()) watcher_.join();
}

void Brokers::watch() {
  watcher_ = std::thread([this] {
    outlast_exhaustion([this] {
      for (bool well = true;;) {
        const auto seen = refresh();
        if (cancel_.fired()) return;
        const std::string& name = cluster_.place.cluster;
        if (well && !seen)
          logging::warn(
              formatted("the cluster {} is out of reach: {}", name, seen.error().message));
        if (!well && seen) logging::info(formatted("the cluster {} is in reach", name));
        well = seen.has_value();
        if (!cancel_.sleep(well ? look_while_well : look_while_troubled)) return;
      }
    });
  });
}

void Brokers::renew(client::ConnectionSettings connection) {
  settings_.set(std::make_shared<client::ConnectionSettings>(std::move(connection)));
}

void Brokers::learn(std::int32_t node, const net::Address& address) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, fresh] = nodes_.try_emplace(node, address);
  if (!fresh && std::exchange(entry->second, address) != address) ++moves_;
}

std::optional<net::Address> Brokers::find(std::int32_t node) const {
  const std::scoped_lock lock(mutex_);
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? std::nullopt : std::optional(found->second);
}

void Brokers::dial(std::optional<std::int32_t> node,
                   std::move_only_function<void(Result<Dialled>)> done) {
  const std::scoped_lock lock(mutex_);
  const bool known = node && nodes_.contains(*node);
  Pool& pool =
      pools_.try_emplace(known ? node : std::nullopt, "sluice-dial", dials_at_once).first->second;
  pool.submit([this, node, done = std::move(done)]() mutable {
    done(or_failure([&] { return node ? dial_node(*node) : dial_any(); }));
  });
}

void Brokers::finish() {
  for (auto& [node, pool] : pools_) pool.finish();
}

Result<Brokers::Dialled> Brokers::dial_node(std::int32_t node) {
  if (!find(node)) {
    if (!can_ask()) return dial_any();
    SLUICE_TRY(refresh());
  }
  const auto address = find(node);
  if (!address) return fail(Fault::NotFound, "the cluster has no broker {} now", node);
  Dialled dialled = SLUICE_TRY(dial_at(*address));
  dialled.exact = true;
  return dialled;
}

std::vector<net::Address> Brokers::candidates() {
  const std::scoped_lock lock(mutex_);
  std::vector<net::Address> all = cluster_.connection.bootstrap;
  std::ranges::rotate(all, all.begin() + static_cast<std::ptrdiff_t>(turn_++ % all.size()));
  for (const auto& [node, address] : nodes_) {
    if (!std::ranges::contains(all, address)) all.push_back(address);
  }
  std::erase_if(failures_, [now = Clock::now()](const auto& failure) {
    return now > failure.second.at + shun_time;
  });
  std::ranges::stable_partition(all,
                                [&](const net::Address& one) { return !failures_.contains(one); });
  return all;
}

void Brokers::note_failure(const net::Address& address) {
  const std::scoped_lock lock(mutex_);
  failures_[address].at = Clock::now();
}

Result<Brokers::Dialled> Brokers::dial_at(const net::Address& address) {
  const std::string what = "cannot reach broker " + address.to_string();
  std::unique_lock lock(mutex_);
  // A host that is down takes the whole time limit to say so, and one try at a time is enough.
  const auto failure = failures_.find(address);
  if (failure != failures_.end() && failure->second.slow && attempts_[address] > 0) {
    return fail(Fault::Unavailable, "{}: it did not answer a moment ago", what);
  }
  ++attempts_[address];
  lock.unlock();
  const auto began = Clock::now();
  auto socket = net::connect_tcp(address, cancel_, timeout_);
  lock.lock();
  if (--attempts_[address] == 0) attempts_.erase(address);
  if (socket) {
    failures_.erase(address);
    return Dialled{*std::move(socket), address};
  }
  failures_[address] = {Clock::now(), Clock::now() - began >= timeout_ / 4};
  return fail(socket.error().within(what));
}

Result<Brokers::Dialled> Brokers::dial_any() {
  std::optional<Error> first;
  for (const net::Address& address : candidates()) {
    auto dialled = dial_at(address);
    if (dialled) return dialled;
    if (!first) first = dialled.error();
  }
  return fail(*first);
}

Result<> Brokers::refresh() {
  const auto wanted_at = Clock::now();
  const std::scoped_lock turn(asking_);
  if (asked_at_ > wanted_at) return answer_;
  asked_at_ = Clock::now();
  answer_ = can_ask() ? ask() : dial_any().transform([](const Dialled&) {});
  in_reach_ = answer_.has_value();
  return answer_;
}

Result<> Brokers::ask() {
  if (connection_ && ask_connected()) return {};
  std::optional<Error> first;
  for (const net::Address& address : candidates()) {
    const auto asked = client::BrokerConnection::open(address, *connection(), cancel_, timeout_)
                           .and_then([this](std::unique_ptr<client::BrokerConnection> opened) {
                             connection_ = std::move(opened);
                             return ask_connected();
                           });
    if (asked) return {};
    note_failure(address);
    if (!first) first = asked.error();
  }
  return fail(*first);
}

Result<> Brokers::ask_connected() {
  auto asked = std::move(connection_);
  Buffer buffer;
  const auto version = SLUICE_TRY(asked->version<wire::MetadataRequest>());
  const auto metadata = SLUICE_TRY(asked->call(wire::MetadataRequest{}, version, buffer, timeout_));
  for (const auto& broker : metadata.brokers) {
    learn(broker.node_id, {broker.host, static_cast<std::uint16_t>(broker.port)});
  }
  connection_ = std::move(asked);
  return {};
}

}  // namespace sluice::proxy
