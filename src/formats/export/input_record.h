#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/core/timestamp.h"
#include "kafka/client/source.h"
#include "kafka/protocol/records.h"

namespace sluice::exports {

/// A key or value as an input file gives it, before any serde has encoded it.
struct InputPayload {
  /// Text for a serde, unless it is `exact`. A null skips the serde.
  NullableBytes bytes;
  bool exact = false;
  /// The text is a CSV row as an object of strings and nulls, to which a schema may give other
  /// types.
  bool untyped = false;
  /// The serde that once read this text, and the size of the bytes that it read, if the input says.
  std::string_view serde;
  std::optional<std::int64_t> size;
  /// The id of the registry schema that the text was read with, if the input says.
  std::optional<std::int32_t> schema_id;
};

/// A record as an input file gives it: an export, JSON, CSV or plain lines. Its views point into
/// the reader, and end when the next record is read.
struct InputRecord {
  /// The lines of the input that the record starts and ends on.
  std::uint64_t line = 0;
  std::uint64_t last_line = 0;
  InputPayload key;
  InputPayload value;
  std::vector<wire::RawHeader> headers;
  std::optional<Timestamp> timestamp;
  /// Where Kafka had stored the record. The topic is empty when the input does not say.
  std::string_view topic;
  std::optional<client::PartitionId> partition;
  std::optional<client::Offset> offset;
  /// From a line of an export, so every part is as Kafka stored it.
  bool exported = false;
  /// Read under a mask, so the record may have the mask's text in place of its data.
  bool masked = false;

  /// Starts afresh, but keeps the room for headers.
  void reset(std::uint64_t number) {
    headers.clear();
    *this = {.line = number, .last_line = number, .headers = std::move(headers)};
  }
};

}  // namespace sluice::exports
