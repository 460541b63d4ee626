#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/index/folder.h"
#include "engine/scan/request.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::indexer {

struct BuildProgress {
  /// Another build holds the index, and this one waits for it.
  bool waiting = false;
  std::uint64_t records = 0;
  /// From 0 to 1.
  double share = 0;
};

/// One index to build, or to bring up to date.
struct BuildRequest {
  index::Home home;
  client::Topic topic;
  scan::Decoding decoding;
  /// As `index::parse_field` gives them. With none, every field.
  std::vector<std::string> fields;
  /// Past this many bytes, the oldest offsets are dropped from the index.
  std::optional<std::uint64_t> disk;
  /// Read every byte of the files that are there, and not just their tables.
  bool check = true;
  /// As in a search and in `scan::ReadRequest`.
  std::optional<std::uint64_t> max_rate;
  std::optional<std::size_t> memory;
  unsigned workers = 0;
  /// The size of a span: the bytes of its keys and values, and a little for each record.
  std::uint64_t span_weight = 12 * mib;
  /// Called several times a second. False cancels the build, which keeps its full spans.
  std::function<bool(const BuildProgress&)> tick = [](const BuildProgress&) { return true; };
};

struct BuildReport {
  /// The records that this build read.
  std::uint64_t records = 0;
  /// The offsets that the topic has, how many of them the index covers, and its bytes on disk.
  std::uint64_t offsets = 0;
  std::uint64_t covered = 0;
  std::uint64_t size = 0;
  /// The first thing that was wrong with what was there, which has been built again.
  std::string repaired;
  /// Values that no search can look into, and other records that every search has to meet.
  std::vector<scan::Unsearched> unsearched;
  std::uint64_t unread = 0;
  /// The fields, if there were records and none had a token in any of them. They may be misspelt.
  std::vector<std::string> absent;
};

/// Indexes the committed records that the index lacks, up to the present end of the topic.
Result<BuildReport> build(const BuildRequest& request, client::Source& source);

/// The offsets that each partition of a topic holds for a committed reader.
Result<std::vector<scan::OffsetSpan>> log_ranges(const client::Topic& topic,
                                                 client::Source& source);

}  // namespace sluice::indexer
