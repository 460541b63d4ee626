#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <array>

#include "proxy/runtime/status.h"
#include "sluice/wire/message.h"

namespace sluice::proxy {
namespace {

constexpr std::array close_reason_names = {
    "client", "broker", "unreachable", "tls", "bad_frame", "stalled", "chain", "full", "drained"};
static_assert(close_reason_names.size() == close_reasons);

constexpr std::array action_names = {"forward", "drop", "respond", "error", "close"};
static_assert(action_names.size() == FilterCounts::actions);

constexpr double nanosecond = 1e-9;

/// The figures of one moment.
class Snapshot {
 public:
  void add(const StatusSources::Listener& listener) {
    scope_ = {{"listener", listener.name}};
    add_connections(*listener.stats);
    add_traffic(*listener.stats);
    const auto filters = listener.filters();
    for (const auto& filter : *filters) {
      scope_["filter"] = filter->name();
      add_filter(*filter);
    }
  }

  /// Anyone may read the page, so it names no mask and no path.
  void add(const std::vector<mask::MaskPtr>& masks) {
    scope_ = {};
    prometheus::Gauge& idle = prometheus::BuildGauge()
                                  .Name("sluice_proxy_mask_paths_without_hits")
                                  .Help("Masks' paths and headers that have hidden nothing yet")
                                  .Register(registry_)
                                  .Add({});
    for (const mask::MaskPtr& mask : masks) {
      for (const mask::Mask::Hits& hits : mask->hits()) {
        put(mask_hits_, {}, hits.count);
        if (hits.count == 0) idle.Increment();
      }
    }
  }

  [[nodiscard]] std::string text() const {
    return prometheus::TextSerializer().Serialize(registry_.Collect());
  }

 private:
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& family(std::string_view name, const std::string& help) {
    return prometheus::BuildCounter()
        .Name(formatted("sluice_proxy_{}_total", name))
        .Help(help)
        .Register(registry_);
  }

  void put(Counters& into, prometheus::Labels labels, std::uint64_t count, double unit = 1) {
    labels.insert(scope_.begin(), scope_.end());
    into.Add(labels).Increment(static_cast<double>(count) * unit);
  }

  void add_connections(const ListenerStats& stats) {
    std::uint64_t ended = 0;
    for (std::size_t i = 0; i < close_reasons; ++i) {
      const std::uint64_t count = stats.ended[i];
      put(closed_, {{"reason", close_reason_names[i]}}, count);
      ended += count;
    }
    // Read last, it includes every connection that was counted as ended.
    const std::uint64_t accepted = stats.accepted;
    put(accepted_, {}, accepted);
    open_.Add(scope_).Set(static_cast<double>(accepted - ended));
  }

  void add_traffic(const ListenerStats& stats) {
    put(bytes_, {{"direction", "from_client"}}, stats.bytes_from_clients);
    put(bytes_, {{"direction", "to_client"}}, stats.bytes_to_clients);
    put(paused_, {{"cause", "deferral"}}, stats.deferred_nanoseconds, nanosecond);
    put(paused_, {{"cause", "back_pressure"}}, stats.back_pressure_nanoseconds, nanosecond);
    for (std::size_t key = 0; key < ListenerStats::api_keys; ++key) {
      const std::uint64_t count = stats.requests[key];
      if (count == 0) continue;
      const std::string_view api = wire::name_of(static_cast<wire::ApiKey>(key));
      put(requests_, {{"api", api.empty() ? "unknown" : std::string(api)}}, count);
    }
  }

  void add_filter(ConfiguredFilter& filter) {
    const FilterCounts& counts = filter.tally();
    for (const Direction side : {Direction::Request, Direction::Response}) {
      for (std::size_t i = 0; i < FilterCounts::actions; ++i) {
        const bool answers =
            static_cast<Action>(i) == Action::Respond || static_cast<Action>(i) == Action::Error;
        if (side == Direction::Response && answers) continue;
        put(verdicts_,
            {{"side", side == Direction::Request ? "request" : "response"},
             {"verdict", action_names[i]}},
            counts.verdicts[static_cast<std::size_t>(side)][i]);
      }
    }
    put(deferrals_, {}, counts.deferred);
    put(failures_, {{"cause", "exception"}}, counts.failed);
    put(failures_, {{"cause", "timeout"}}, counts.timed_out);
    for (const auto& [event, count] : filter.events()) put(events_, {{"event", event}}, count);
  }

  prometheus::Registry registry_;
  /// The labels of the listener or the filter that is being added.
  prometheus::Labels scope_;
  prometheus::Family<prometheus::Gauge>& open_ = prometheus::BuildGauge()
                                                     .Name("sluice_proxy_connections")
                                                     .Help("Clients' connections that are open")
                                                     .Register(registry_);
  Counters& accepted_ = family("connections", "Clients' connections that were accepted");
  Counters& closed_ = family("connections_closed", "Those that have ended, by why");
  Counters& bytes_ = family("bytes", "Bytes of whole frames, without TLS");
  Counters& requests_ = family("requests", "Clients' requests, by API");
  Counters& paused_ = family("paused_seconds", "Time in which clients were not read");
  Counters& verdicts_ = family("filter_verdicts", "What filters decided about messages");
  Counters& deferrals_ = family("filter_deferrals", "Results that filters deferred");
  Counters& failures_ = family("filter_failures", "Filters that threw or ran out of time");
  Counters& events_ = family("filter_events", "What filters count themselves");
  Counters& mask_hits_ =
      family("mask_hits", "Fetched records in which a path or header had something to hide");
};

}  // namespace

std::string metrics_text(const StatusSources& sources) {
  Snapshot snapshot;
  for (const StatusSources::Listener& listener : sources.listeners) snapshot.add(listener);
  snapshot.add(sources.masks());
  return snapshot.text();
}

}  // namespace sluice::proxy
