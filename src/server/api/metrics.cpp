#include "server/api/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "server/api/state.h"
#include "server/store/accounts.h"

namespace sluice::server {
namespace {

using prometheus::Registry;
using Counters = prometheus::Family<prometheus::Counter>;

Counters& counters(Registry& registry, const std::string& name, const std::string& help) {
  return prometheus::BuildCounter().Name("sluice_" + name + "_total").Help(help).Register(registry);
}

prometheus::Gauge& gauge(Registry& registry, const std::string& name, const std::string& help) {
  return prometheus::BuildGauge().Name("sluice_" + name).Help(help).Register(registry).Add({});
}

double real(std::uint64_t count) { return static_cast<double>(count); }

void add_mask_hits(Registry& registry, const std::vector<mask::MaskPtr>& masks, bool by_path) {
  Counters& hits = counters(registry, "mask_hits",
                            "Scanned records in which a path or header had something to hide");
  prometheus::Gauge& idle = gauge(registry, "mask_paths_without_hits",
                                  "Masks' paths and headers that have hidden nothing yet");
  for (const mask::MaskPtr& mask : masks) {
    for (const auto& [part, path, count] : mask->hits()) {
      prometheus::Labels labels;
      if (by_path) labels = {{"mask", mask->name}, {"part", std::string(part)}, {"path", path}};
      hits.Add(labels).Increment(real(count));
      if (count == 0) idle.Increment();
    }
  }
}

/// Whether the request has a Sluice token, and not one that a reverse proxy in front has added.
bool shows_own_token(const http::HttpServerRequest& request) {
  return request.header("authorization").value_or("").contains(store::token_prefix);
}

}  // namespace

struct Metrics::Families {
  Registry registry;
  Counters& requests = counters(registry, "requests", "Requests, by action and status");
  prometheus::Family<prometheus::Histogram>& seconds = prometheus::BuildHistogram()
                                                           .Name("sluice_request_seconds")
                                                           .Help("Time to the end of an answer")
                                                           .Register(registry);
  Counters& reads = counters(registry, "reads", "Reads that have ended, by why they stopped");
  Counters& scanned = counters(registry, "records_scanned", "Records that ended reads scanned");
  Counters& matched = counters(registry, "records_matched", "Records that ended reads matched");
  Counters& produced = counters(registry, "records_produced", "Records that a broker acknowledged");
  Counters& reloads = counters(registry, "reloads", "Reloads of the configuration");
  prometheus::Counter& audit_failures =
      counters(registry, "audit_failures", "Entries that could not be written").Add({});
  prometheus::Gauge& audit_copy_lag =
      gauge(registry, "audit_copy_lag", "Entries that have yet to be copied to Kafka");
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::count_request(std::string_view action, int status, double seconds) {
  const std::string name(action);
  families_->requests.Add({{"action", name}, {"status", std::to_string(status)}}).Increment();
  const prometheus::Histogram::BucketBoundaries buckets{0.005, 0.025, 0.1, 0.5, 2.5, 10, 60};
  families_->seconds.Add({{"action", name}}, buckets).Observe(seconds);
}

void Metrics::count_read(const std::string& cluster, std::string_view stop, std::uint64_t scanned,
                         std::uint64_t matched) {
  families_->reads.Add({{"cluster", cluster}, {"stop", std::string(stop)}}).Increment();
  families_->scanned.Add({{"cluster", cluster}}).Increment(real(scanned));
  families_->matched.Add({{"cluster", cluster}}).Increment(real(matched));
}

void Metrics::count_produced(const std::string& cluster, std::uint64_t records) {
  families_->produced.Add({{"cluster", cluster}}).Increment(real(records));
}

void Metrics::count_reload(bool taken) {
  families_->reloads.Add({{"outcome", taken ? "done" : "failed"}}).Increment();
}

void Metrics::count_audit_failure() { families_->audit_failures.Increment(); }

void Metrics::set_audit_copy_lag(std::uint64_t entries) {
  families_->audit_copy_lag.Set(real(entries));
}

http::HttpServerResponse Metrics::page(const ServerState& state,
                                       const http::HttpServerRequest& request) const {
  const SetupPtr setup = state.setup.load();
  const auto identified = state.authenticator->identify(request, *setup);
  // A scraper whose token has expired should fail, and not lose series in silence.
  if (!identified && identified.error().status == 401 && shows_own_token(request)) {
    return identified.error().response();
  }
  const std::optional<Caller> caller = identified.value_or(std::nullopt);
  const bool sees_rules = caller && caller->name != store::anonymous_name &&
                          caller->rights.allows_everywhere(access::Permission::AuditRead);
  Registry now;
  const Slots::Use use = state.slots.use();
  gauge(now, "reads_running", "Reads and writes that hold a slot").Set(real(use.slots));
  gauge(now, "read_memory_bytes", "The memory that they have been given").Set(real(use.memory));
  add_mask_hits(now, setup->settings.masks, sees_rules);
  const prometheus::TextSerializer serializer;
  return {.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
          .body = serializer.Serialize(families_->registry.Collect()) +
                  serializer.Serialize(now.Collect())};
}

}  // namespace sluice::server
