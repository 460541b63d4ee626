#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/bytes.h"
#include "engine/mask/as_text/sieve.h"
#include "engine/mask/header_masker.h"
#include "engine/mask/mask.h"
#include "formats/serde/serde.h"
#include "kafka/protocol/batch.h"
#include "kafka/protocol/records.h"
#include "sluice/result.h"

namespace sluice::mask {

/// Masks a batch for a read: it writes a new batch in which each covered key, value and header is
/// its masked text. Filters, sizes and exports then work on that batch, so they cannot leak what is
/// hidden, not even by the time that they take. The proxy uses `RecordMasker`. For one thread.
class BatchMasker {
 public:
  /// A masked batch. Its views last until the next call of `mask` or `forget`.
  struct Masked {
    wire::BatchHeader header;
    Bytes records;
    /// For the batch as a whole: a side's serde is verbatim only if every record's is.
    const serde::Serdes* serdes = nullptr;
    /// An error if the stored batch is damaged after `records`.
    Result<> damage;
  };

  /// How to read one record of the last masked batch, and what was hidden in it.
  struct Reading {
    /// The serdes of the masked record, for filters and for the output. They report the names of
    /// the serdes that read the stored record.
    const serde::Serdes* serdes = nullptr;
    const serde::Serdes* shown = nullptr;
    HitSet hits = 0;
    /// The notes of a withheld key and of a withheld value.
    std::array<std::string_view, 2> withheld;
    /// It cannot match, so it was not masked. The batch has an empty object in its place.
    bool ruled_out = false;
  };

  /// `asked` are the serdes that the reader chose, and `shown` the same in the style of the output.
  /// A masked side takes no style, which could move a field out of a path's reach. With a `sieve`,
  /// it masks only the records that could match.
  BatchMasker(std::shared_ptr<const Masking> masking, const serde::Serdes& asked,
              const serde::Serdes& shown, std::unique_ptr<Sieve> sieve = nullptr);
  BatchMasker(const BatchMasker&) = delete;
  BatchMasker& operator=(const BatchMasker&) = delete;
  ~BatchMasker();

  /// Masks the records from offset `from` up to, but without, `to`. A null stays null, and what no
  /// mask covers stays as it is.
  Masked mask(const wire::BatchHeader& header, Bytes records, std::int64_t from, std::int64_t to);

  /// `offset` is that of a record of the last masked batch. Rising offsets are the quickest.
  [[nodiscard]] const Reading& reading(std::int64_t offset) const;

  /// Frees the last masked batch.
  void forget();

 private:
  class Side;
  class MaskedTextSerde;
  class KeyTypeSerde;
  struct Row;

  [[nodiscard]] const Row& row(std::int64_t offset) const;

  const std::shared_ptr<const Masking> masking_;
  std::unique_ptr<Side> key_;
  std::unique_ptr<Side> value_;
  /// Indexed by whether the key, and then whether the value, is in the registry's framing.
  serde::Serdes serdes_[2][2];
  serde::Serdes shown_[2][2];
  /// Whether a value may be decoded with the type that starts its stored key.
  bool shows_key_type_ = false;
  HeaderMasker headers_;
  std::unique_ptr<Sieve> sieve_;

  /// One for each record of the last masked batch, sorted by offset.
  std::vector<Row> rows_;
  mutable std::size_t last_row_ = 0;
  /// The masked records. It keeps its memory from one batch to the next.
  std::string batch_;
  std::string stored_headers_;
};

}  // namespace sluice::mask
