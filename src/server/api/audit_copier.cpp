#include "server/api/audit_copier.h"

#include <thread>

#include "base/core/exhaustion.h"
#include "base/logging/log.h"
#include "kafka/client/connection.h"
#include "kafka/connect/open.h"
#include "net/core/cancel_signal.h"
#include "server/api/state.h"
#include "server/store/trail.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

/// Other processes add entries too, so the copier polls for them.
constexpr auto look_interval = 200ms;
constexpr auto first_pause = 500ms;
constexpr auto longest_pause = 15'000ms;
constexpr auto connect_timeout = 5s;

/// Waits for a broker to answer, until `stop`. Opening a producer cannot be cancelled, and takes
/// long when none does.
Result<> reach(const client::ConnectionSettings& settings, const net::CancelSignal& stop) {
  Result<> reached;
  if (settings.librdkafka_only) return reached;
  for (const net::Address& address : settings.bootstrap) {
    const auto connection =
        client::BrokerConnection::open(address, settings, stop, connect_timeout);
    if (connection) return {};
    reached = fail(connection.error());
  }
  return reached;
}

}  // namespace

class AuditCopier::State {
 public:
  explicit State(ServerState& shared)
      : shared_(shared), thread_([this] { outlast_exhaustion([this] { run(); }); }) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { stop_.fire(); }

 private:
  void run() {
    while (!stop_.fired()) {
      follow_setup();
      const bool more = target_ && Clock::now() >= retry_at_ && attempt();
      publish_lag();
      if (!more) stop_.sleep(look_interval);
    }
  }

  void follow_setup() {
    SetupPtr latest = shared_.setup.load();
    if (latest == setup_) return;
    setup_ = std::move(latest);
    // The cluster's address or login may have changed.
    producer_.reset();
    retry_at_ = {};
    if (target_ == setup_->settings.audit_copy) return;
    target_ = setup_->settings.audit_copy;
    copied_.reset();
    pause_.reset();
  }

  /// Copies a page of entries, and backs off after a failure. True when more are waiting.
  bool attempt() {
    const auto more = or_failure([this] { return copy_page(); });
    if (stop_.fired()) return false;
    if (more) {
      if (pause_) logging::info(formatted("copying the audit trail to {} again", target_->topic));
      pause_.reset();
      return *more;
    }
    if (!pause_) {
      logging::warn(formatted("cannot copy the audit trail to {}, and will keep trying: {}",
                              target_->topic, more.error().message));
    }
    producer_.reset();
    pause_ = pause_ ? std::min(*pause_ * 2, longest_pause) : first_pause;
    retry_at_ = Clock::now() + *pause_;
    return false;
  }

  Result<bool> copy_page() {
    store::Store& store = *shared_.store;
    if (!copied_) {
      saved_ = SLUICE_TRY(store::copied_up_to(store, target_->cluster, target_->topic));
      copied_ = saved_;
    }
    const auto page = SLUICE_TRY(store::read_trail(store, {.after = *copied_}));
    if (!page.entries.empty()) SLUICE_TRY(send(page));
    copied_ = page.next.value_or(page.entries.empty() ? *copied_ : page.entries.back().id);
    if (saved_ != *copied_) {
      SLUICE_TRY(store::set_copied_up_to(store, target_->cluster, target_->topic, *copied_));
      saved_ = *copied_;
    }
    return page.next.has_value();
  }

  Result<> connect() {
    const ServedCluster* const cluster = setup_->find(target_->cluster);
    if (cluster == nullptr)
      return fail(Fault::NotFound, "there is no cluster {}", target_->cluster);
    publish_lag();
    SLUICE_TRY(reach(cluster->connection, stop_));
    producer_ = SLUICE_TRY(client::open_producer(cluster->connection, {.topic = target_->topic}));
    return {};
  }

  /// One partition keeps the order, and a key for each entry suits a compacted topic.
  Result<> send(const store::TrailPage& page) {
    if (!producer_) SLUICE_TRY(connect());
    for (const auto& entry : page.entries) {
      const std::string key = std::to_string(entry.id);
      const client::Outgoing record{.partition = 0, .key = Bytes(key), .value = Bytes(entry.json)};
      if (const auto fits = producer_->check(record); !fits) {
        // The entries before this one are not to be sent again at each try.
        SLUICE_TRY(settle());
        copied_ = entry.id - 1;
        return fail(fits.error().within("entry " + key));
      }
      SLUICE_TRY(producer_->send(record));
    }
    return settle();
  }

  Result<> settle() {
    while (!SLUICE_TRY(producer_->flush(look_interval))) {
      SLUICE_TRY(stop_.check());
      publish_lag();
    }
    return {};
  }

  void publish_lag() {
    if (!target_) {
      shared_.metrics.set_audit_copy_lag(0);
    } else if (const auto last = store::last_entry_id(*shared_.store); last && copied_) {
      shared_.metrics.set_audit_copy_lag(
          static_cast<std::uint64_t>(std::max<std::int64_t>(*last - *copied_, 0)));
    }
  }

  ServerState& shared_;
  net::CancelSignal stop_;

  SetupPtr setup_;
  std::optional<AuditCopy> target_;
  std::unique_ptr<client::Producer> producer_;
  /// The id of the last entry in the topic, unset until it has been read from the store.
  std::optional<std::int64_t> copied_;
  /// The value of `copied_` that the store has.
  std::int64_t saved_ = 0;
  /// Set during an outage.
  std::optional<std::chrono::milliseconds> pause_;
  Clock::time_point retry_at_;

  /// Last, so that it starts after the rest is made, and is joined before that is destroyed.
  std::jthread thread_;
};

AuditCopier::AuditCopier(ServerState& shared) : state_(std::make_unique<State>(shared)) {}

AuditCopier::~AuditCopier() = default;

}  // namespace sluice::server
