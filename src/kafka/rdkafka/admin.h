#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/client/settings.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::client::rdkafka {

class Handle;

struct TopicLayout {
  Topic topic;
  /// Each partition's leader, or -1.
  std::vector<std::int32_t> leaders;
  /// The most replicas that any partition has.
  std::size_t replication = 0;
};

struct GroupMember {
  std::string id;
  std::string client_id;
  std::string host;
  std::vector<TopicPartition> partitions;
};

struct Group {
  std::string name;
  /// Such as "Stable". A group that does not exist is "Dead".
  std::string state;
  std::vector<GroupMember> members;
};

using Positions = std::map<TopicPartition, Offset>;

/// Says by its name whether a topic is wanted.
using TopicTest = std::function<bool(const std::string&)>;
inline bool any_topic(const std::string& /*name*/) { return true; }

/// Questions to a cluster. One thread asks. A call waits out elections for up to 10 s, and
/// fails sooner when waiting cannot help. Where each item has a result of its own, one that is
/// still failing by then does not spoil the others.
class Admin {
 public:
  static Result<Admin> open(const ConnectionSettings& settings);

  /// As `Source::topics`.
  Result<std::vector<TopicLayout>> topics(std::span<const std::string> names,
                                          std::chrono::milliseconds wait = usual_wait);

  /// Sorted.
  Result<std::vector<std::string>> topic_names(std::chrono::milliseconds wait);

  /// Sorted by name. The others are not asked about, so no error names one.
  Result<std::vector<TopicLayout>> topics_where(const TopicTest& wanted,
                                                std::chrono::milliseconds wait = usual_wait);

  /// Each named topic, in the order given.
  Result<std::vector<Result<TopicLayout>>> describe(std::span<const std::string> names,
                                                    std::chrono::milliseconds wait = usual_wait);

  /// A topic's settings, such as `max.message.bytes`. Seeing them takes a permission of its own.
  Result<std::map<std::string, std::string>> settings(const std::string& topic,
                                                      std::chrono::milliseconds wait);

  /// As `Source::offsets`.
  Result<std::vector<Result<Offset>>> offsets(std::span<const TopicPartition> partitions,
                                              std::int64_t time, Isolation isolation);

  /// The uncommitted offsets at `time` of those partitions of `topics` whose leader tells them.
  Result<Positions> known_offsets(std::span<const TopicLayout> topics, std::int64_t time);

  /// As `Source::committed`.
  Result<std::vector<Offset>> committed(const std::string& group,
                                        std::span<const TopicPartition> partitions);

  /// Every position that `group` has committed.
  Result<Positions> positions(const std::string& group);

  /// The consumer groups that the user may see, sorted.
  Result<std::vector<std::string>> group_names();

  /// Each named group, in the order given.
  Result<std::vector<Group>> groups(std::span<const std::string> names);

  /// For opening more clients to the same cluster. They hold secrets.
  [[nodiscard]] const std::map<std::string, std::string>& properties() const { return properties_; }

 private:
  Admin() = default;

  Result<Handle*> positions_handle(const std::string& group);

  std::map<std::string, std::string> properties_;
  std::shared_ptr<Handle> handle_;
  std::shared_ptr<Handle> positions_handle_;
};

/// The values, or the first failure.
template <typename T>
Result<std::vector<T>> all_of(std::vector<Result<T>> results) {
  std::vector<T> values;
  values.reserve(results.size());
  for (Result<T>& result : results) values.push_back(SLUICE_TRY(std::move(result)));
  return values;
}

}  // namespace sluice::client::rdkafka
