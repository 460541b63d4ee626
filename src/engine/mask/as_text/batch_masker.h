#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "engine/mask/header_masker.h"
#include "engine/mask/mask.h"
#include "formats/serde/serde.h"
#include "kafka/protocol/batch.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::mask {

/// Writes a batch again with nothing hidden left in it, so that whatever works on the result cannot
/// leak by mistake: not by a filter, a size, an export or the time that it takes. For one thread.
class BatchMasker {
 public:
  /// It lasts until the next call.
  struct Masked {
    wire::BatchHeader header;
    Bytes records;
    /// A side's serde here is verbatim only if that of every record is.
    const serde::Serdes* serdes = nullptr;
    /// What stopped the walk of the stored batch, after these records.
    Result<> damage;
  };

  /// What goes with one record of the last masked batch.
  struct Reading {
    /// They read the masked record, and have the names of those that read the stored one.
    const serde::Serdes* serdes = nullptr;
    const serde::Serdes* shown = nullptr;
    HitSet hits = 0;
    /// The notes of a withheld key and of a withheld value.
    std::array<std::string_view, 2> withheld;
  };

  /// `asked` are the serdes that the reader chose, and `shown` the same in the style of the output.
  /// A masked side takes no style, which could move a field out of a path's reach.
  BatchMasker(std::shared_ptr<const Masking> masking, const serde::Serdes& asked,
              const serde::Serdes& shown);
  BatchMasker(const BatchMasker&) = delete;
  BatchMasker& operator=(const BatchMasker&) = delete;
  ~BatchMasker();

  /// The records from `from` up to, but without, `to`. A masked key or value is stored as its
  /// masked text. A null stays null, and what no mask covers stays as it is.
  Masked mask(const wire::BatchHeader& header, Bytes records, std::int64_t from, std::int64_t to);

  /// `offset` is that of a record of the last masked batch. It is quickest in order.
  [[nodiscard]] const Reading& reading(std::int64_t offset) const;

  /// Frees the last masked batch.
  void forget();

 private:
  class Side;
  class StandIn;
  class Keyed;
  struct Row;

  [[nodiscard]] const Row& row(std::int64_t offset) const;

  const std::shared_ptr<const Masking> masking_;
  std::unique_ptr<Side> key_;
  std::unique_ptr<Side> value_;
  /// By whether the key, and the value, is in the registry's framing.
  serde::Serdes serdes_[2][2];
  serde::Serdes shown_[2][2];
  /// Whether a value may be decoded with the type that starts its stored key.
  bool shows_key_type_ = false;
  HeaderMasker headers_;

  /// By offset.
  std::vector<Row> rows_;
  mutable std::size_t last_row_ = 0;
  std::string batch_;
};

}  // namespace sluice::mask
