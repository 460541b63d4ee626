#include "server/api/index_keeper.h"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "base/core/cores.h"
#include "base/core/exhaustion.h"
#include "base/core/strings.h"
#include "base/core/units.h"
#include "base/logging/log.h"
#include "engine/indexer/build.h"
#include "engine/scan/decoding.h"
#include "engine/scan/index_binding.h"
#include "kafka/connect/open.h"
#include "net/core/cancel_signal.h"
#include "server/api/state.h"

namespace sluice::server {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t build_memory = 96 * mib;

/// The fields to index of a topic, by the first rule that names it. Null if none does.
const std::vector<std::string>* fields_of(const ServerSettings& settings,
                                          const std::string& cluster, const client::Topic& topic) {
  const auto fits = [&](const std::string& glob) {
    return glob_matches(glob, topic.name) && (!topic.internal || glob.starts_with('_'));
  };
  const auto is_here = [&](const std::string& glob) { return glob_matches(glob, cluster); };
  for (const IndexRule& rule : settings.index) {
    if (std::ranges::any_of(rule.topics, fits) &&
        (rule.clusters.empty() || std::ranges::any_of(rule.clusters, is_here)))
      return &rule.fields;
  }
  return nullptr;
}

}  // namespace

class IndexKeeper::State {
 public:
  explicit State(ServerState& shared)
      : shared_(shared), thread_([this] { outlast_exhaustion([this] { run(); }); }) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { stop_.fire(); }

 private:
  struct Wanted {
    /// For the log, such as "orders on prod".
    std::string name;
    client::Source* source;
    indexer::BuildRequest request;
    std::uint64_t offsets;
  };

  /// The connection and the name of each topic that could not be looked at, with no name for a
  /// whole cluster. Their indexes stay as they are.
  using Silent = std::set<std::pair<std::string, std::string>>;

  void run() {
    do {
      if (SetupPtr latest = shared_.setup.load(); latest != setup_) {
        setup_ = std::move(latest);
        sources_.clear();
        announced_.clear();
      }
      keep_all();
    } while (stop_.sleep(time_limit(5s)));
  }

  [[nodiscard]] bool goes_on() const { return !stop_.fired() && shared_.setup.load() == setup_; }

  void keep_all() {
    const std::filesystem::path home = index_folder_in(setup_->settings.data_dir);
    std::vector<Wanted> wanted;
    Silent silent;
    for (const ServedCluster& cluster : setup_->clusters) {
      if (setup_->settings.index.empty() || !goes_on()) break;
      const index::Home its_home = index::Home::of(home, cluster.connection);
      const std::size_t had = wanted.size();
      if (succeeds(cluster.place.cluster,
                   or_failure([&] { return list(cluster, its_home, wanted, silent); })))
        continue;
      wanted.resize(had);
      silent.emplace(its_home.connection, "");
    }
    if (!goes_on()) return;
    if (silent.empty()) warn_of_absent_topics(wanted);
    remove_others(home, wanted, silent);

    // A share goes by offsets. One that went by sizes would tell of what masks hide.
    double offsets = 1;
    for (const auto& [cluster, count] : offsets_by_cluster_) offsets += static_cast<double>(count);
    const auto disk = static_cast<double>(setup_->settings.limits.index_disk);
    for (Wanted& each : wanted) {
      each.request.disk =
          static_cast<std::uint64_t>(disk * static_cast<double>(each.offsets) / offsets);
      if (goes_on()) succeeds(each.name, or_failure([&] { return keep(each); }));
    }
  }

  /// A topic that fails is added to `silent`, and does not hold up the others.
  Result<> list(const ServedCluster& cluster, const index::Home& home, std::vector<Wanted>& wanted,
                Silent& silent) {
    const std::string& name = cluster.place.cluster;
    auto& source = sources_[name];
    if (!source)
      source = SLUICE_TRY(client::open_source(cluster.connection, client::FetcherChoice::Direct));
    std::uint64_t offsets = 0;
    for (const client::Topic& topic : SLUICE_TRY(source->topics({}, 1s))) {
      if (fields_of(setup_->settings, name, topic) == nullptr) continue;
      SLUICE_TRY(stop_.check());
      auto its = indexes_of(cluster, home, topic, *source);
      if (!its) {
        succeeds(formatted("{} on {}", topic.name, name), fail(its.error()));
        silent.emplace(home.connection, topic.name);
        continue;
      }
      for (Wanted& each : *its) offsets += wanted.emplace_back(std::move(each)).offsets;
    }
    offsets_by_cluster_[name] = offsets;
    return {};
  }

  Result<std::vector<Wanted>> indexes_of(const ServedCluster& cluster, const index::Home& home,
                                         const client::Topic& topic, client::Source& source) {
    const std::string& name = cluster.place.cluster;
    std::uint64_t offsets = 0;
    for (const scan::OffsetSpan log : SLUICE_TRY(indexer::log_ranges(topic, source)))
      offsets += log.empty() ? 0 : static_cast<std::uint64_t>(log.to - log.from);
    std::vector<Wanted> wanted;
    const auto add = [&](std::string_view whose, std::vector<mask::MaskPtr> masks) -> Result<> {
      auto decoding =
          SLUICE_TRY(scan::choose_decoding(cluster.catalog, topic.name, {}, std::move(masks)));
      wanted.push_back(
          {formatted("{} on {}{}", topic.name, name, whose),
           &source,
           {home, topic, std::move(decoding), *fields_of(setup_->settings, name, topic)},
           offsets});
      return {};
    };
    // This fails while the registry is down, when masks would withhold every record.
    SLUICE_TRY(add("", {}));
    if (auto masks = setup_->masks_on(cluster.place, topic.name); !masks.empty())
      SLUICE_TRY(add(", as masked", std::move(masks)));
    return wanted;
  }

  void warn_of_absent_topics(const std::vector<Wanted>& wanted) {
    for (const IndexRule& rule : setup_->settings.index) {
      for (const std::string& glob : rule.topics) {
        const auto fits = [&](const Wanted& each) {
          return glob_matches(glob, each.request.topic.name);
        };
        if (std::ranges::none_of(wanted, fits) && announced_.insert(glob).second)
          logging::warn(formatted("index names {}, but there is no such topic yet", glob));
      }
    }
  }

  void remove_others(const std::filesystem::path& home, const std::vector<Wanted>& wanted,
                     const Silent& silent) {
    std::erase_if(offsets_by_cluster_,
                  [&](const auto& entry) { return setup_->find(entry.first) == nullptr; });
    std::vector<index::Binding> bindings;
    bindings.reserve(wanted.size());
    for (const auto& [name, source, request, offsets] : wanted)
      bindings.push_back(
          scan::binding_of(request.home, request.topic, request.decoding, request.fields));
    for (const index::Folder& folder : index::Folder::find(home, std::nullopt).folders) {
      const index::Binding& its = folder.binding();
      if (silent.contains({its.connection, ""}) || silent.contains({its.connection, its.topic}) ||
          std::ranges::contains(bindings, its))
        continue;
      if (succeeds(its.topic, folder.remove()))
        logging::info(formatted("removed an index of {} that no longer applies", its.topic));
    }
  }

  Result<> keep(Wanted& each) {
    indexer::BuildRequest& request = each.request;
    request.check = !announced_.contains(each.name);
    request.memory = build_memory;
    request.workers = std::max(usable_cores() / 2, 1U);
    request.tick = [this](const indexer::BuildProgress&) { return goes_on(); };
    const indexer::BuildReport report = SLUICE_TRY(indexer::build(request, *each.source));
    if (!report.repaired.empty())
      logging::warn(
          formatted("built a part of the index of {} again: {}", each.name, report.repaired));
    if (announced_.insert(each.name).second) {
      logging::info(formatted("the index of {} covers {} of {} offsets in {}", each.name,
                              format_count(report.covered), format_count(report.offsets),
                              format_size(report.size)));
      if (!report.absent.empty())
        logging::warn(formatted("no record of {} has {}", each.name, join(report.absent, " or ")));
    }
    return {};
  }

  /// Logs a failure, but only the first of a row.
  bool succeeds(const std::string& name, const Result<>& outcome) {
    if (outcome) {
      failing_.erase(name);
    } else if (outcome.error().fault != Fault::Cancelled && failing_.insert(name).second) {
      logging::warn(
          formatted("cannot index {}, and will keep trying: {}", name, outcome.error().message));
    }
    return outcome.has_value();
  }

  ServerState& shared_;
  net::CancelSignal stop_;
  SetupPtr setup_;
  /// By the name of the cluster.
  std::map<std::string, std::unique_ptr<client::Source>> sources_;
  std::map<std::string, std::uint64_t> offsets_by_cluster_;
  /// By the names in the log.
  std::set<std::string> announced_;
  std::set<std::string> failing_;

  /// Last, so that it starts after the rest is made, and is joined before that is destroyed.
  std::jthread thread_;
};

IndexKeeper::IndexKeeper(ServerState& shared) : state_(std::make_unique<State>(shared)) {}

IndexKeeper::~IndexKeeper() = default;

}  // namespace sluice::server
