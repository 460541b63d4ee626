#pragma once

#include <array>

#include "formats/serde/auto_serde.h"
#include "formats/serde/serde.h"
#include "kafka/protocol/records.h"

namespace sluice::serde {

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
