#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::client {

/// A topic, and where its partitions are.
struct TopicLayout {
  Topic topic;
  /// The broker id of each partition's leader, or -1.
  std::vector<std::int32_t> leaders;
  /// The most replicas that any partition has.
  std::size_t replication = 0;
};

struct GroupMember {
  std::string id;
  std::string client_id;
  std::string host;
  /// The partitions that the group has assigned to the member.
  std::vector<TopicPartition> partitions;
};

struct ConsumerGroup {
  std::string name;
  /// Such as "Stable". A group that does not exist is "Dead".
  std::string state;
  std::vector<GroupMember> members;
};

/// An offset for each of some partitions.
using Positions = std::map<TopicPartition, Offset>;

/// Says by its name whether a topic is wanted.
using TopicTest = std::function<bool(const std::string&)>;
inline bool any_topic(const std::string& /*name*/) { return true; }

/// Asks a cluster about its topics and consumer groups, and changes nothing. `open_admin` makes
/// one, and one thread calls it. A call waits out leader elections for up to `usual_wait`, and
/// fails sooner when waiting cannot help.
class Admin {
 public:
  virtual ~Admin() = default;

  /// Each named topic, in the order given. One that is unknown, denied, or still failing after
  /// `wait` does not spoil the others.
  virtual Result<std::vector<Result<TopicLayout>>> describe(std::span<const std::string> names,
                                                            std::chrono::milliseconds wait) = 0;

  /// The uncommitted offsets at `time` of those partitions of `topics` whose leader tells them.
  virtual Result<Positions> known_offsets(std::span<const TopicLayout> topics,
                                          std::int64_t time) = 0;

  /// The consumer groups that the user may see, sorted.
  virtual Result<std::vector<std::string>> group_names() = 0;

  /// Each named group, in the order given.
  virtual Result<std::vector<ConsumerGroup>> groups(std::span<const std::string> names) = 0;

  /// Every offset that `group` has committed.
  virtual Result<Positions> positions(const std::string& group) = 0;
};

}  // namespace sluice::client
