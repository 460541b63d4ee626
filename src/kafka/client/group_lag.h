#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kafka/client/admin.h"
#include "sluice/result.h"

namespace sluice::client {

/// How a group's commit lies in a partition's log, from the least worrying to the most.
enum class CommitStatus {
  CaughtUp,
  Behind,
  /// The topic is gone or denied, or the partition has no leader.
  Unknown,
  NoCommit,
  /// Retention or DeleteRecords has removed the record at the commit.
  Deleted,
  /// The log was truncated, or the topic was made again.
  PastEnd,
};

/// The name that users see, such as "no-commit".
std::string name_of(CommitStatus status);

/// Where a group stands in one partition.
struct PartitionLag {
  [[nodiscard]] CommitStatus status() const;
  /// The offsets that are left to read: with no commit or a deleted one, all that the log spans.
  /// Nothing when the commit is past the end, or the log's ends are unknown.
  [[nodiscard]] std::optional<std::int64_t> lag() const;

  std::optional<Offset> committed;
  std::optional<Offset> start;
  std::optional<Offset> end;
  /// The member id, client id and host of the member that holds the partition.
  std::optional<std::string> owner;
  std::optional<std::string> client_id;
  std::optional<std::string> host;
};

/// A consumer group, with its lag in each partition that it reads.
struct GroupSummary {
  /// The most worrying status of any partition. An empty one with no commit counts as caught up.
  [[nodiscard]] std::optional<CommitStatus> status() const;
  /// Nothing if it has no partitions, or if one's lag is unknown.
  [[nodiscard]] std::optional<std::int64_t> lag() const;

  std::string name;
  /// Such as "Stable". A group that does not exist is "Dead".
  std::string state;
  std::int64_t members = 0;
  /// Each partition that it has committed or holds, and the others of those topics that are not
  /// empty.
  std::map<TopicPartition, PartitionLag> partitions;
};

/// Each named group, in the order given. Topics that are not `visible` are left out, and so are the
/// members that hold only those.
Result<std::vector<GroupSummary>> summarize_groups(Admin& admin, std::span<const std::string> names,
                                                   const TopicTest& visible = any_topic);

}  // namespace sluice::client
