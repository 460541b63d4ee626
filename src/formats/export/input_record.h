#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "base/core/timestamp.h"
#include "kafka/client/source.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::produce {

/// A key or value as the input gives it.
struct InputPayload {
  /// Text for a serde, unless it is `exact`. A null skips the serde.
  NullableBytes bytes;
  bool exact = false;
  /// It is a CSV row as an object of strings and nulls, to which a schema may give other types.
  bool untyped = false;
  /// The serde that once read this text, and the size of the bytes that it read, if the input says.
  std::string_view serde;
  std::optional<std::int64_t> size;
  /// The registry's schema that it was read with, if the input says.
  std::optional<std::int32_t> schema_id;
};

/// A record as the input gives it. Its views end when the next one is read.
struct InputRecord {
  /// The lines that it starts and ends on.
  std::uint64_t line = 0;
  std::uint64_t last_line = 0;
  InputPayload key;
  InputPayload value;
  std::vector<wire::RawHeader> headers;
  std::optional<Timestamp> timestamp;
  /// Where it was read from. The topic is empty when the input does not say.
  std::string_view topic;
  std::optional<client::PartitionId> partition;
  std::optional<client::Offset> offset;
  /// It is a line of an export, so all of it is as Kafka stored it.
  bool exported = false;
  /// It was read under a mask, so it may have the mask's text in place of its data.
  bool masked = false;

  /// Starts afresh, but keeps the room for headers.
  void reset(std::uint64_t number) {
    headers.clear();
    *this = {.line = number, .last_line = number, .headers = std::move(headers)};
  }
};

/// `error` as "line 7: ...".
[[nodiscard]] inline Error at_line(std::uint64_t line, const Error& error) {
  return error.within(formatted("line {}", line));
}

}  // namespace sluice::produce
