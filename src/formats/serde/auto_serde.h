#pragma once

#include <string_view>

#include "formats/serde/serde.h"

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

 private:
  bool has_registry_;
  SerdePtr framed_;
};

}  // namespace sluice::serde
