#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "client/rdkafka/producer.h"
#include "produce/encoder.h"
#include "produce/input.h"
#include "produce/template.h"
#include "sluice/result.h"

namespace sluice::produce {

/// Typed text, or a null.
using Typed = std::optional<Template>;

struct TypedHeader {
  std::string name;
  Typed value;
};

/// Records made of typed text.
struct Repetition {
  Typed value;
  std::uint64_t times = 1;
};

/// Records from a file or a stream.
struct Reading {
  /// Has to outlive the write.
  Feed* feed = nullptr;
  std::function<std::unique_ptr<Input>(Intake)> open;
  /// What a record's refusal calls its line.
  std::string_view unit = "line";
};

/// Everything that a write is asked to do.
struct Request {
  std::string topic;
  std::variant<Repetition, Reading> records;

  /// Replaces each record's key.
  std::optional<Typed> key;
  /// Added after each record's own.
  std::vector<TypedHeader> headers;
  Writing keys;
  Writing values;

  /// With neither of these, a key goes where Java's partitioner puts it.
  std::optional<client::PartitionId> partition;
  bool keep_partitions = false;
  /// With neither of these, a record keeps the timestamp that the input gives it.
  std::optional<Timestamp> timestamp;
  bool restamp = false;
  /// How the user would ask for that, for advice. Empty for no advice.
  std::string_view restamp_option = "--timestamp now";

  /// Records per second.
  std::optional<double> rate;
};

/// How a write reaches its caller. These are called on the caller's thread.
struct Observer {
  /// Called once for each distinct warning.
  std::function<void(std::string_view)> warn;
  /// Asked many times a second.
  std::function<bool()> cancelled = [] { return false; };
  /// Called once the check is over, before anything is sent. A failure ends the write.
  std::function<Result<>()> checked = [] { return Result<>(); };
  /// When set, nothing is sent, and this gets the records as lines of an export.
  std::function<Result<>(std::string_view)> preview;
};

/// The part of a record that it was refused for.
struct Culprit {
  enum class Part { Key, Value, Headers, Partition, Timestamp };

  Part part;
  /// The record's line or counter, or 0 when it is about all.
  std::uint64_t number = 0;
};

struct Outcome {
  /// The records that went to the producer, or to the preview.
  std::uint64_t taken = 0;
  /// Records are numbered by their line, and typed ones by their counter. After a failure, the
  /// first one missing may be one that the producer never took.
  client::Deliveries deliveries;
  /// Without one, every record was acknowledged.
  std::optional<Error> error;
  /// Set when that is a record's refusal.
  std::optional<Culprit> culprit;
};

/// Encodes and sends the records. Typed text, and a feed that rewinds, are checked whole before
/// anything is sent. Any other feed is sent as it comes, up to its first bad line. The producer is
/// closed afterwards.
Outcome write(const Request& request, client::Producer& producer, const Observer& observer);

}  // namespace sluice::produce
