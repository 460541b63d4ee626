#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/rdkafka/admin.h"
#include "sluice/result.h"

namespace sluice::client::rdkafka {

/// Where a group stands in one partition.
struct Standing {
  [[nodiscard]] std::optional<std::int64_t> lag() const;

  std::optional<Offset> committed;
  std::optional<Offset> end;
  /// Those of the member that holds it.
  std::optional<std::string> owner;
  std::optional<std::string> client_id;
  std::optional<std::string> host;
};

struct GroupSummary {
  /// Over the committed partitions. Nothing if there are none, or if one's end is unknown.
  [[nodiscard]] std::optional<std::int64_t> lag() const;

  std::string name;
  /// As `Group::state`.
  std::string state;
  std::int64_t members = 0;
  /// Each partition that it has committed or holds.
  std::map<TopicPartition, Standing> partitions;
};

/// Each named group, in the order given. Topics that are not `visible` are left out, and so are the
/// members that hold only those.
Result<std::vector<GroupSummary>> summarize_groups(Admin& admin, std::span<const std::string> names,
                                                   const TopicTest& visible = any_topic);

}  // namespace sluice::client::rdkafka
