#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/produce/encoder.h"
#include "engine/produce/format_guard.h"
#include "engine/produce/input.h"
#include "engine/produce/key_field.h"
#include "engine/produce/template.h"
#include "engine/produce/warner.h"
#include "engine/spill/spool.h"
#include "kafka/client/producer.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Text that the user typed, with its variables, or a null.
using TypedText = std::optional<Template>;

struct TypedHeader {
  std::string name;
  TypedText value;
};

/// Records made of typed text.
struct TypedRecords {
  TypedText value;
  std::uint64_t times = 1;
};

/// Records from a file or a stream.
struct StreamedRecords {
  /// Has to outlive the write.
  Feed* feed = nullptr;
  std::function<std::unique_ptr<RecordInput>(const InputContext&)> open;
  /// What a record's refusal calls its line.
  std::string_view unit = "line";
  InputOptions options;
  /// Records with offsets are sent as they come, and one that is out of order is refused. Otherwise
  /// they wait for the end of the input.
  bool stream = false;
};

/// Everything that a write is asked to do.
struct WriteRequest {
  std::string topic;
  std::variant<TypedRecords, StreamedRecords> records;

  /// Replaces each record's key.
  std::optional<TypedText> key;
  std::optional<KeyField> key_field;
  /// Added after each record's own.
  std::vector<TypedHeader> headers;
  EncoderSettings keys;
  EncoderSettings values;
  TopicFormatSources format_sources;
  /// Keys and values are not checked against the topic's format.
  bool force = false;

  /// With neither `partition` nor `keep_partitions`, a key goes where Java's partitioner puts it.
  std::optional<client::PartitionId> partition;
  bool keep_partitions = false;
  /// With neither `timestamp` nor `restamp`, a record keeps the input's timestamp.
  std::optional<Timestamp> timestamp;
  bool restamp = false;
  /// How a refusal tells the user to ask for `restamp`. Empty for no advice.
  std::string_view restamp_option = "--timestamp now";
  /// A timestamp that is past the topic's retention, or in 1970, is sent and not refused.
  bool keep_timestamps = false;
  Wording wording = Wording::Flags;

  /// Records per second.
  std::optional<double> rate;
};

/// The callbacks of a write. They run on the thread that called `write`.
struct WriteObserver {
  /// Called once for each distinct warning.
  std::function<void(std::string_view)> warn;
  /// Asked many times a second.
  std::function<bool()> cancelled = [] { return false; };
  /// Told many times a second how many records have gone to the producer or the preview.
  std::function<void(std::uint64_t)> progress = [](std::uint64_t) {};
  /// Called once the check is over, before anything is sent. A failure ends the write.
  std::function<Result<>()> checked = [] { return Result<>(); };
  /// When set, nothing is sent, and this gets the records as lines of an export.
  std::function<Result<>(std::string_view)> preview;
  /// Spools the records that have to wait for the end of the input.
  spill::SpoolWriter keep = [](spill::Spool& spool, Bytes bytes) { return spool.append(bytes); };
};

/// The part of a record that it was refused for.
struct RefusedPart {
  enum class Part { Key, Value, Headers, Partition, Timestamp };
  /// A cause that the writer can overrule: with `WriteRequest::force` and
  /// `WriteRequest::keep_timestamps`.
  enum class Doubt { None, Mismatch, Expired };

  Part part;
  /// The record's line or counter, or 0 when the refusal is about all records.
  std::uint64_t number = 0;
  Doubt doubt = Doubt::None;
};

struct WriteOutcome {
  /// The records that went to the producer, or to the preview.
  std::uint64_t taken = 0;
  /// Records are numbered by their line, and typed ones by their counter. After a failure, the
  /// first one missing may be one that the producer never took.
  client::Deliveries deliveries;
  /// With no error, every record was acknowledged.
  std::optional<Error> error;
  /// Set when `error` is the refusal of a record.
  std::optional<RefusedPart> culprit;
};

/// Encodes and sends the records. Typed text, and a feed that rewinds, are checked whole before
/// anything is sent. Any other feed is sent as it comes, up to its first bad line or its first
/// record with an offset. Records with offsets are sent in their stored order, which only the end
/// of the input shows. The producer is closed afterwards.
WriteOutcome write(const WriteRequest& request, client::Producer& producer,
                   const WriteObserver& observer);

}  // namespace sluice::produce
