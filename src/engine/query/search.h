#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/core/timestamp.h"
#include "engine/filter/filter.h"
#include "engine/filter/target.h"
#include "engine/query/cursor.h"
#include "formats/schema/codec.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::query {

/// Where a record is stored.
struct RecordPlace {
  client::TopicPartition partition;
  Offset offset = 0;

  auto operator<=>(const RecordPlace&) const = default;
};

/// A ceiling on a read's work. A server has a default for one that is not given.
template <typename T>
struct Ceiling {
  /// The user gave a value, or `none`.
  bool given = false;
  std::optional<T> most;
};

enum class SortOrder { Time };

/// What a user asks of a read: which records, decoded how, and how many. The CLI, the API, the
/// console's links and a proxy view all fill in this one type, through the table in options.h.
struct Search {
  /// Refuses options that contradict each other.
  [[nodiscard]] Result<> check() const;

  [[nodiscard]] bool goes_backwards() const { return newest || (recent && !follow); }
  /// Whether it gives groups in place of records.
  [[nodiscard]] bool groups() const { return !by.empty() || !stats.empty(); }
  /// Whether it gives groups or fields in place of records.
  [[nodiscard]] bool summarises() const { return groups() || fields; }
  /// Those of `by`, and then those of `stats`. None if `check` refuses them.
  [[nodiscard]] std::vector<filter::Target> targets() const;
  /// Whether it gives the newest records, and then follows.
  [[nodiscard]] bool tails() const { return follow && recent && !cursor; }
  [[nodiscard]] bool has_start() const { return offset || from || from_group || tails(); }
  [[nodiscard]] bool has_filter() const { return filter.box || !filter.conditions.empty() || key; }
  /// False when it names just one topic, by its full name.
  [[nodiscard]] bool may_span_topics() const;
  [[nodiscard]] schema::Style style() const {
    return {hide_nulls.value_or(false), unions.value_or(schema::Unions::Plain)};
  }
  /// How long a running read waits for a leader that has gone missing.
  [[nodiscard]] std::chrono::milliseconds patience() const {
    return broker_timeout.value_or(std::chrono::seconds(30));
  }

  std::vector<std::string> topics;              ///< Names or globs.
  std::vector<client::PartitionId> partitions;  ///< Empty for all.
  /// The three ways to give a start. With none, a read starts at the beginning, and one that
  /// follows starts at the end.
  std::optional<Offset> offset;
  std::optional<Timestamp> from;
  std::optional<std::string> from_group;
  std::optional<Timestamp> to;      ///< Inclusive.
  std::optional<Offset> to_offset;  ///< Inclusive.
  /// Leave a partition at its first record that is more than this past `to`.
  std::optional<std::chrono::milliseconds> lateness;
  /// Look only at this many of the newest records. It implies `newest`, except in a read that
  /// follows, which gives them oldest first and goes on from there.
  std::optional<std::uint64_t> recent;
  bool newest = false;
  bool follow = false;
  /// Replaces the start, the ends, the isolation and the order with those of an earlier read.
  std::optional<Cursor> cursor;
  /// A failure at one of these records, or in its batch, does not end the read.
  std::set<RecordPlace> pass;
  /// Committed, unless this or the cluster's settings say otherwise.
  std::optional<client::Isolation> isolation;

  filter::FilterSpec filter;
  /// Only records with exactly this key.
  std::optional<std::string> key;
  /// Look first in the partition that Java's default partitioner gives `key`.
  bool key_partition = false;
  /// Only the last record of each key in its partition, unless that deletes the key.
  bool latest = false;

  /// Targets to group the matches by, and `FUNCTION:TARGET` to work out for each group.
  std::vector<std::string> by;
  std::vector<std::string> stats;
  /// Describe the matches' fields.
  bool fields = false;
  /// Only this many of the largest groups, or of each field's commonest values.
  std::optional<std::uint64_t> top;
  /// Hold the matches back, and give them in this order. `limit` then counts in that order.
  std::optional<SortOrder> sort;

  /// These replace the serdes that a topic has of its own.
  std::optional<std::string> key_serde;
  std::optional<std::string> value_serde;
  /// How Avro records are shown. Filters always see the default style.
  std::optional<bool> hide_nulls;
  std::optional<schema::Unions> unions;

  std::optional<std::uint64_t> limit;
  Ceiling<std::uint64_t> max_scan;
  Ceiling<std::chrono::milliseconds> max_time;
  std::optional<std::uint64_t> max_rate;  ///< Bytes a second.
  std::optional<std::chrono::milliseconds> broker_timeout;
  bool no_index = false;
};

}  // namespace sluice::query
