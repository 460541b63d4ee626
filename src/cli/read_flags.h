#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/command.h"
#include "cli/connection_flags.h"
#include "scan/request.h"

namespace sluice::cli {

/// The flags of `sluice read`, as typed.
struct ReadFlags {
  using Text = std::optional<std::string>;

  std::vector<std::string> topics;
  std::vector<std::string> partitions;
  Text offset, from, from_group, to, to_offset, lateness, isolation;
  Text recent, cursor, group;
  bool newest = false;
  bool follow = false;

  Text contains, regex, jsonpath, key, key_serde, value_serde;
  std::vector<std::string> conditions;
  bool anywhere = false;
  bool key_partition = false;

  Text limit, max_scan, max_time, max_rate, broker_timeout, fetcher;

  Text output, format;
  bool count = false;
  bool stats = false;

  ConnectionFlags connection;

  void declare(Command& command);
};

/// Checks the flags that say what to read, and compiles the filter. It connects to nothing.
Result<scan::Request> resolve_request(const ReadFlags& flags, const ClusterChoice& cluster);

}  // namespace sluice::cli
