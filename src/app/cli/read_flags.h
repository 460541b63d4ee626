#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"
#include "app/cli/connection_flags.h"
#include "app/cli/remote.h"
#include "app/cli/serde_flags.h"
#include "engine/scan/request.h"
#include "sluice/result.h"

namespace sluice::cli {

/// The flags of `sluice read`, as typed.
struct ReadFlags {
  using Text = std::optional<std::string>;

  std::vector<std::string> topics;
  Text file;
  std::vector<std::string> partitions, pass;
  Text offset, from, from_group, to, to_offset, lateness, isolation;
  Text recent, cursor, group;
  bool newest = false;
  bool follow = false;

  Text contains, regex, jsonpath, script, key;
  std::vector<std::string> conditions;
  bool anywhere = false;
  bool key_partition = false;

  SerdeFlags serdes;
  Text avro_nulls, avro_unions;

  Text limit, max_scan, max_time, max_rate, broker_timeout, fetcher;

  Text output, format;
  bool count = false;
  bool stats = false;

  ConnectionFlags connection;
  RemoteFlags remote;

  void declare(Command& command);
};

/// Checks the flags that say what to read, and compiles the filter. It connects to nothing.
Result<scan::ReadRequest> resolve_request(const ReadFlags& flags, const ClusterChoice& cluster);

/// What a read through a server is asked to do.
struct RemoteSearch {
  /// Without serdes and without a script, which are the server's to find and to compile.
  scan::ReadRequest request;
  filter::FilterSpec filter;
};

/// Checks the flags as `resolve_request` does, and refuses those that a server cannot follow.
Result<RemoteSearch> resolve_remote_search(const ReadFlags& flags);

/// Whether a value of --max-scan or --max-time asks for no ceiling.
bool is_none(const ReadFlags::Text& ceiling);

/// Loads the export that --file names. If `request` names no topics, it is given the file's.
Result<std::unique_ptr<client::Source>> open_file_source(const ReadFlags& flags,
                                                         scan::ReadRequest& request);

}  // namespace sluice::cli
