#pragma once

#include <array>
#include <string_view>

#include "formats/serde/serde.h"
#include "kafka/protocol/records.h"

namespace sluice::serde {

/// The serde of a topic that has none configured, decided record by record: `registry` for one in
/// the registry's framing, by its prefix or by a header, and `string` for the rest. It reports the
/// name and traits of `registry`, so a caller that needs a record's own uses a `SerdePicker`.
class AutoSerde final : public Serde {
 public:
  /// `registry` is null when there is none. Framed records then cannot be read.
  explicit AutoSerde(SerdePtr registry);

  static bool is_framed(const DecodeInput& input);

  [[nodiscard]] const SerdePtr& framed() const { return framed_; }
  [[nodiscard]] bool has_registry() const { return has_registry_; }

  [[nodiscard]] std::string_view name() const override { return framed_->name(); }
  [[nodiscard]] Traits traits() const override { return {.documents = true}; }
  [[nodiscard]] Result<Decoded> decode(const DecodeInput& input, Scratch& scratch) const override;
  [[nodiscard]] const AutoSerde* as_auto() const override { return this; }
  [[nodiscard]] std::string_view subject() const override { return framed_->subject(); }
  [[nodiscard]] Result<CompiledSchemaPtr> schema_by_id(std::int32_t id) const override {
    return framed_->schema_by_id(id);
  }

 private:
  bool has_registry_;
  SerdePtr framed_;
};

/// Resolves a topic's `AutoSerde`s to `registry` or `string` for each record, so that plain text
/// keeps the traits of `string` and the search shortcuts that they allow. Immutable.
class SerdePicker {
 public:
  SerdePicker() = default;
  explicit SerdePicker(const Serdes& serdes);

  [[nodiscard]] bool detects(Side side) const { return side == Side::Key ? keys_ : values_; }

  /// The serdes of a record that is not in the registry's framing.
  [[nodiscard]] const Serdes& plain() const { return serdes_[0]; }

  [[nodiscard]] const Serdes& of(const wire::RawRecord& record) const {
    return serdes_[(keys_ && is_framed(record, Side::Key) ? 2 : 0) +
                   (values_ && is_framed(record, Side::Value) ? 1 : 0)];
  }

  static bool is_framed(const wire::RawRecord& record, Side side) {
    const NullableBytes& bytes = side == Side::Key ? record.key : record.value;
    return bytes && AutoSerde::is_framed({*bytes, side, &record});
  }

 private:
  bool keys_ = false;
  bool values_ = false;
  std::array<Serdes, 4> serdes_;
};

}  // namespace sluice::serde
