#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/record/payload.h"
#include "formats/serde/serde.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::record {

/// A record as filters and sinks see it. A worker thread keeps one and resets it for each record,
/// so that its buffers are reused. Nothing is decoded until it is asked for.
class RecordView {
 public:
  /// Ends all earlier views. The bytes that `raw` points into, `topic` and the serdes have to last
  /// until the next reset, and the record may not be moved before then.
  void reset(const wire::RawRecord& raw, std::string_view topic, std::int32_t partition,
             const serde::Serdes& serdes) {
    raw_ = raw;
    topic_ = topic;
    partition_ = partition;
    key_.reset(raw.key, serde::Side::Key, raw_, *serdes.key);
    value_.reset(raw.value, serde::Side::Value, raw_, *serdes.value);
    has_headers_ = false;
  }

  [[nodiscard]] std::string_view topic() const { return topic_; }
  [[nodiscard]] std::int32_t partition() const { return partition_; }
  [[nodiscard]] std::int64_t offset() const { return raw_.offset; }
  [[nodiscard]] std::int64_t timestamp() const { return raw_.timestamp; }

  /// Whether a mask applies to the reader on this topic, so that the record may differ from what is
  /// stored. `reset` leaves this as it is.
  [[nodiscard]] bool masked() const { return masked_; }
  void set_masked(bool masked) { masked_ = masked; }

  /// The epoch of the leader that wrote its batch, or -1. `reset` leaves this as it is too.
  [[nodiscard]] std::int32_t leader_epoch() const { return leader_epoch_; }
  void set_leader_epoch(std::int32_t epoch) { leader_epoch_ = epoch; }

  Payload& key() { return key_; }
  Payload& value() { return value_; }

  /// In stored order, repeats included. Names and values are bytes, and need not be UTF-8.
  Result<std::span<const wire::RawHeader>> headers();

  /// How many of the key and the value have been decoded since the reset, and fell back to text.
  [[nodiscard]] int fallbacks() const {
    return (key_.fell_back() ? 1 : 0) + (value_.fell_back() ? 1 : 0);
  }

 private:
  wire::RawRecord raw_;
  std::string_view topic_;
  std::int32_t partition_ = 0;
  std::int32_t leader_epoch_ = -1;
  bool has_headers_ = false;
  bool masked_ = false;
  Payload key_;
  Payload value_;
  std::vector<wire::RawHeader> headers_;
};

}  // namespace sluice::record
