#include "server/api/server.h"

#include <malloc.h>
#include <ranges>

#include <algorithm>
#include <utility>

#include "base/core/heap_trimmer.h"
#include "base/logging/log.h"
#include "net/core/listener.h"
#include "server/api/audit_copier.h"
#include "server/api/dispatcher.h"
#include "server/api/index_keeper.h"
#include "server/api/state.h"
#include "server/store/database.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

/// How long running reads have to send their last event.
constexpr auto drain_time = 3s;
/// Handlers beyond those of reads, so that short requests are served when every slot is taken.
constexpr unsigned spare_handlers = 156;

/// By default, each large block that is freed raises what glibc keeps for good in every one of its
/// arenas, and requests' threads go through them all. And one small block in a fast bin keeps the
/// free end of an arena resident, where `HeapTrimmer` cannot reach it.
void return_freed_memory() {
  ::mallopt(M_MMAP_THRESHOLD, mib);
  ::mallopt(M_MXFAST, 0);
}

/// Refuses a change that only a restart can apply, rather than ignoring it in silence.
Result<> check_reloadable(const ServerSettings& old, const ServerSettings& fresh) {
  const std::pair<bool, std::string_view> fixed[] = {
      {old.listen == fresh.listen, "listen"},
      {old.data_dir == fresh.data_dir, "data_dir"},
      {old.tls.has_value() == fresh.tls.has_value(), "tls on or off"},
      {old.limits.request_timeout == fresh.limits.request_timeout, "request_timeout"}};
  for (const auto& [same, name] : fixed) {
    if (!same) return fail(Fault::Invalid, "a change of {} takes a restart", name);
  }
  return {};
}

class RunningServer final : public ApiServer {
 public:
  RunningServer() = default;
  RunningServer(const RunningServer&) = delete;
  RunningServer& operator=(const RunningServer&) = delete;

  ~RunningServer() override {
    state_.stopping = true;
    if (http_) http_->drain(drain_time);
  }

  Result<> open(ServerSettings given) {
    const SetupPtr setup = SLUICE_TRY(Setup::make(std::move(given)));
    const ServerSettings& settings = setup->settings;
    const bool loopback = net::is_loopback(settings.listen.host);
    state_.setup = setup;
    state_.store = SLUICE_TRY(store::Store::open(settings.data_dir));
    state_.authenticator = SLUICE_TRY(Authenticator::open(*state_.store, *setup, loopback));
    dispatcher_.emplace(state_);
    const unsigned reads = std::max(settings.limits.reads, ServerLimits().reads);
    http_ = SLUICE_TRY(http::HttpServer::start(
        {.listen = settings.listen,
         .tls = setup->tls,
         .request_timeout = settings.limits.request_timeout,
         .max_handlers = reads + spare_handlers,
         .max_buffered =
             std::max(http::Options().max_buffered, 2 * settings.limits.max_record_body)},
        *dispatcher_));
    copier_.emplace(state_);
    index_keeper_.emplace(state_);
    trimmer_.emplace([this] { state_.store->database().close_spare_readers(); });
    if (!loopback && !setup->tls && !settings.public_url.value_or("").starts_with("https:")) {
      logging::warn(
          "without server.tls, passwords, tokens and records cross the network in the clear");
    }
    logging::info("the store is in " + settings.data_dir);
    logging::info(formatted("listening on {}://{}", setup->tls ? "https" : "http",
                            http_->address().to_string()));
    return {};
  }

  void reload(Result<ServerSettings> settings) override {
    access::AuditEntry entry{.via = "cli", .action = "config.reload"};
    const auto taken = take(std::move(settings), entry);
    state_.metrics.count_reload(taken.has_value());
    if (taken) {
      logging::info("reloaded the configuration");
      return;
    }
    entry.outcome = access::AuditEntry::Outcome::Refused;
    entry.reason = Problem::of(taken.error()).code;
    if (!state_.store->record(entry)) state_.metrics.count_audit_failure();
    logging::error("kept the old configuration: " + taken.error().message);
  }

 private:
  Result<> take(Result<ServerSettings> given, access::AuditEntry& entry) {
    ServerSettings settings = SLUICE_TRY(std::move(given));
    const SetupPtr old = state_.setup.load();
    SLUICE_TRY(check_reloadable(old->settings, settings));
    mask::keep_unchanged(old->settings.masks, settings.masks);
    const SetupPtr setup = SLUICE_TRY(Setup::make(std::move(settings), old.get()));

    const auto masks = setup->settings.masks | std::views::transform(&mask::Mask::name);
    entry.details.add("masks", masks).add("roles", std::views::keys(setup->settings.roles));
    if (const auto id = state_.store->record(entry); !id)
      return fail(id.error().within("the audit trail cannot be written"));
    state_.setup = setup;
    if (setup->tls) http_->replace(setup->tls);
    return {};
  }

  ServerState state_;
  std::optional<AuditCopier> copier_;
  std::optional<IndexKeeper> index_keeper_;
  std::optional<HeapTrimmer> trimmer_;
  std::optional<Dispatcher> dispatcher_;
  /// Declared last, so that it is destroyed first: its handlers use the other members.
  std::unique_ptr<http::HttpServer> http_;
};

}  // namespace

Result<std::unique_ptr<ApiServer>> ApiServer::start(ServerSettings settings) {
  return_freed_memory();
  auto server = std::make_unique<RunningServer>();
  SLUICE_TRY(server->open(std::move(settings)));
  return server;
}

}  // namespace sluice::server
