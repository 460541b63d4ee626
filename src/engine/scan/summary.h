#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/filter/format.h"
#include "engine/query/search.h"
#include "formats/serde/serde.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

using client::Offset;
using filter::PayloadFormat;
using query::Cursor;
using query::OffsetSpan;
using query::RecordPlace;
using query::ScanSettings;
using query::TimeRange;

/// Why a read ended. Only `End` means that the range was covered.
enum class Stop { End, Limit, Lateness, ScanCeiling, TimeCeiling, Cancelled, Error };

std::string_view name_of(Stop stop);

struct ReadCounts {
  std::uint64_t scanned = 0;
  std::uint64_t matched = 0;
  /// The sizes of the scanned keys and values.
  std::uint64_t bytes = 0;
  /// Keys and values that their serde could not read, and that were taken as text.
  std::uint64_t fallbacks = 0;
  /// Keys and values that their serde read with a note, as when it left bytes or fields unread.
  std::uint64_t partial = 0;
  /// Values that look registry-framed and were taken as text, with no serde chosen.
  std::uint64_t framed = 0;
  /// Offsets that an index ruled out, and that were not fetched.
  std::uint64_t skipped = 0;

  ReadCounts& operator+=(const ReadCounts& more);
};

/// A number of offsets for each of some partitions.
using OffsetCounts = std::map<client::TopicPartition, Offset>;

/// Consecutive offsets that could not be read, and that the request let the read go past.
struct Passed {
  RecordPlace first;
  Offset last = 0;

  bool operator==(const Passed&) const = default;
};

/// The keys, or the values, of one topic and format that a search could not look into.
struct Unsearched {
  std::string topic;
  serde::Side side = serde::Side::Value;
  PayloadFormat format = PayloadFormat::Binary;
  std::uint64_t count = 0;

  /// "key" or "value".
  [[nodiscard]] std::string_view part() const { return side == serde::Side::Key ? "key" : "value"; }

  /// "3 values of orders could not be searched: likely compressed with gzip".
  [[nodiscard]] std::string warning() const;

  bool operator==(const Unsearched&) const = default;
};

/// A topic that a timeline could not read, or not to its end.
struct FailedTopic {
  std::string topic;
  std::string reason;

  bool operator==(const FailedTopic&) const = default;
};

/// How many values a statistic left out because they were not numbers. Nulls are not counted.
struct NotNumbers {
  std::string stat;
  std::uint64_t count = 0;

  bool operator==(const NotNumbers&) const = default;
};

/// What a read has found, and what it has had to leave out.
struct Findings {
  /// `tally.bytes`, unless that would tell a masked reader of what is hidden.
  [[nodiscard]] std::optional<std::uint64_t> bytes() const {
    return masked ? std::nullopt : std::optional(tally.bytes);
  }
  /// Whether, as far as it went, no record or topic was lost, and no record was put to a test that
  /// could not see it. `filtered` is `ReadRequest::looks_inside`.
  [[nodiscard]] bool thorough(bool filtered, bool by_key) const;

  ReadCounts tally;
  double seconds = 0;
  /// A mask binds the reader on some topic.
  bool masked = false;
  /// An example of what the serdes said of the records in `tally.fallbacks` and `tally.partial`.
  std::string fallback_note;
  std::string partial_note;
  /// Offsets of the range that retention deleted before they were read.
  OffsetCounts lost;
  /// Offsets past the end of the range that an open transaction keeps from committed readers.
  OffsetCounts held_back;
  std::vector<Passed> passed;
  /// By topic, in the order of the plan.
  std::vector<Unsearched> unsearched;
  std::vector<FailedTopic> failed_topics;
  /// Records that `Search::latest` left out because they have no key.
  std::uint64_t keyless = 0;
  /// At the end of a summary: how many groups there were before `Search::top`.
  std::optional<std::uint64_t> groups;
  std::vector<NotNumbers> not_numbers;
  /// Targets of `by` and `stats` that no match had, not even as a null. They are often misspelt.
  std::vector<std::string> absent;
  /// The records had more paths than a list of fields holds.
  bool more_fields = false;
  /// The first reason why an index was not used, or not all of it. Usually empty.
  std::string index_note;
  /// It is a Contains search, and an index would serve it if it were for whole words.
  bool word_hint = false;
  /// Continues the read after all that the sink has been given. There is none at the end, in a
  /// group, while output is held back, or once the sink has failed.
  std::optional<Cursor> cursor;
};

/// A read that is under way.
struct Progress : Findings {
  /// How much of the range is covered, from 0 to 1. Nothing while following.
  std::optional<double> share;
  /// The read follows, and has delivered all that there was when it began.
  bool caught_up = false;
};

/// A read that has ended.
struct Summary : Findings {
  Stop stop = Stop::End;
  /// Set when `stop` is `Error`.
  std::optional<Error> error;
  /// Set when the error is about one record or its batch. `Search::pass` gets past it.
  std::optional<RecordPlace> failed_at;
  /// The `client::Source::name` at the end. Empty if no source was opened.
  std::string fetcher;
};

}  // namespace sluice::scan
