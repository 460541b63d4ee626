#include "kafka/direct/source.h"

#include <future>
#include <set>

#include "kafka/client/tiered_storage.h"
#include "kafka/direct/broker_pool.h"
#include "kafka/direct/fetcher.h"
#include "kafka/direct/offsets.h"

namespace sluice::client {
namespace direct {
namespace {

using namespace std::chrono_literals;

/// A cluster that has never answered is more likely mistyped than restarting.
constexpr milliseconds first_contact_time = 1500ms;

using Queries = std::span<const OffsetQuery>;
/// Asks one leader, and gives an offset for each query.
using Ask = std::function<Result<std::vector<Offset>>(const net::Address&, Queries, milliseconds)>;

class DirectSource final : public Source {
 public:
  explicit DirectSource(const ConnectionSettings& settings)
      : cluster_(std::make_unique<BrokerPool>(settings)) {}

  Result<std::vector<Topic>> topics(std::span<const std::string> names,
                                    milliseconds wait) override {
    return persist(wait, [&](milliseconds timeout) -> Result<std::vector<Topic>> {
      const ClusterMetadata metadata = SLUICE_TRY(refresh(names, timeout));
      std::vector<std::string> wanted(names.begin(), names.end());
      if (names.empty()) {
        for (const auto& entry : metadata) wanted.push_back(entry.first);
      }
      std::vector<Topic> topics;
      for (const auto& name : wanted) {
        const TopicMetadata& found = metadata.at(name);
        if (found.error) return fail(*found.error);
        topics.push_back(found.topic);
      }
      return topics;
    });
  }

  Result<std::vector<Offset>> offsets(std::span<const TopicPartition> partitions, std::int64_t time,
                                      Isolation isolation) override {
    return ask_leaders(
        partitions, [&](const net::Address& leader, Queries queries, milliseconds timeout) {
          const auto began = Clock::now();
          auto found = list_offsets(*cluster_, leader, queries, time, isolation, timeout);
          const milliseconds allowance = lookup_allowance(time);
          const bool slow = allowance > 0ms && Clock::now() - began > allowance;
          return slow ? found.transform_error(slow_lookup) : found;
        });
  }

  Result<std::vector<Offset>> epoch_ends(std::span<const LeaderEpoch> epochs) override {
    std::vector<TopicPartition> partitions;
    for (const LeaderEpoch& epoch : epochs) partitions.push_back(epoch.partition);
    return ask_leaders(partitions,
                       [&](const net::Address& leader, Queries queries, milliseconds timeout) {
                         return epoch_end_offsets(*cluster_, leader, queries, epochs, timeout);
                       });
  }

  Result<std::vector<Offset>> committed(const std::string& group,
                                        std::span<const TopicPartition> partitions) override {
    return persist(usual_wait, [&](milliseconds timeout) {
      return committed_offsets(*cluster_, group, partitions, timeout);
    });
  }

  Result<std::unique_ptr<Fetcher>> fetcher(FetchOptions options) override {
    if (options.group) return fail(Fault::Unsupported, "only librdkafka can join a consumer group");
    // The fetcher takes the open connections, which saves it a login.
    auto fresh = std::make_unique<BrokerPool>(cluster_->settings(), cluster_->brokers());
    return open_fetcher(std::exchange(cluster_, std::move(fresh)), metadata_, std::move(options));
  }

  [[nodiscard]] std::string_view name() const override { return "direct"; }

 private:
  /// Repeats `attempt`, which is given the time that it may take, while it fails as `Unavailable`,
  /// for up to `wait`.
  template <typename Attempt>
  std::invoke_result_t<Attempt, milliseconds> persist(milliseconds wait, const Attempt& attempt) {
    const auto began = Clock::now();
    for (milliseconds pause = 25ms;; pause = std::min(pause * 2, 500ms)) {
      const auto spent = [&] { return std::chrono::ceil<milliseconds>(Clock::now() - began); };
      auto result = attempt(std::max<milliseconds>(wait - spent(), 1s));
      if (result || result.error().fault != Fault::Unavailable) return result;
      if (spent() + pause >= (reached_ ? wait : first_contact_time)) return result;
      cluster_->signal().sleep(pause);
    }
  }

  Result<ClusterMetadata> refresh(std::span<const std::string> names, milliseconds timeout) {
    ClusterMetadata metadata = SLUICE_TRY(cluster_->metadata(names, timeout));
    reached_ = true;
    for (const auto& [name, topic] : metadata) metadata_[name] = topic;
    return metadata;
  }

  /// Puts a question about each partition to its leader, and waits out changes of leader.
  Result<std::vector<Offset>> ask_leaders(std::span<const TopicPartition> partitions,
                                          const Ask& ask) {
    std::set<std::string> topics;
    for (const auto& partition : partitions) topics.insert(partition.topic);
    const std::vector<std::string> names(topics.begin(), topics.end());
    bool stale =
        !std::ranges::all_of(names, [&](const auto& name) { return metadata_.contains(name); });
    return persist(usual_wait, [&](milliseconds timeout) -> Result<std::vector<Offset>> {
      if (std::exchange(stale, true)) SLUICE_TRY(refresh(names, timeout));
      return ask_all_at_once(partitions, ask, timeout);
    });
  }

  Result<std::vector<Offset>> ask_all_at_once(std::span<const TopicPartition> partitions,
                                              const Ask& ask, milliseconds timeout) {
    struct Share {
      std::vector<OffsetQuery> queries;
      std::future<Result<std::vector<Offset>>> answer;
    };
    std::map<net::Address, Share> shares;
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      const auto leader = metadata_.at(partitions[i].topic).leader_of(partitions[i].partition);
      if (!leader) return fail(leader.error().within(describe(partitions[i])));
      shares[leader->address].queries.push_back({partitions[i], leader->epoch, i});
    }
    for (auto& [address, share] : shares) {
      share.answer = std::async(shares.size() > 1 ? std::launch::async : std::launch::deferred,
                                [&] { return ask(address, share.queries, timeout); });
    }
    std::vector<Offset> offsets(partitions.size());
    for (auto& [address, share] : shares) {
      const auto answer = SLUICE_TRY(share.answer.get());
      for (std::size_t i = 0; i < answer.size(); ++i) offsets[share.queries[i].place] = answer[i];
    }
    return offsets;
  }

  std::unique_ptr<BrokerPool> cluster_;
  ClusterMetadata metadata_;
  bool reached_ = false;
};

}  // namespace
}  // namespace direct

Result<std::unique_ptr<Source>> open_direct_source(const ConnectionSettings& settings) {
  if (settings.librdkafka_only) return fail(Fault::Unsupported, "{}", *settings.librdkafka_only);
  return std::make_unique<direct::DirectSource>(settings);
}

}  // namespace sluice::client
