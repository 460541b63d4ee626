#pragma once

#include "formats/serde/serde.h"

namespace sluice::serde {

/// The keys and values of Kafka's `__consumer_offsets` topic, as JSON. A value is read by the type
/// that its record's key names.
class ConsumerOffsetsSerde final : public Serde {
 public:
  [[nodiscard]] std::string_view name() const override { return "consumer-offsets"; }
  [[nodiscard]] Traits traits() const override { return {.documents = true, .read_only = true}; }
  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override;
  [[nodiscard]] bool reads_key_type() const override { return true; }
};

}  // namespace sluice::serde
