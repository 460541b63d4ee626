#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/core/bytes.h"
#include "engine/filter/predicate.h"
#include "engine/filter/stored_search.h"
#include "engine/record/record.h"
#include "formats/serde/serde.h"

namespace sluice::filter {

/// Something that the stored bytes of every matching record hold.
struct RequiredBytes {
  StoredTextSearch search;
  /// It only holds when the key's, or the value's, serde shows bytes as they are stored.
  bool needs_verbatim_key = false;
  bool needs_verbatim_value = false;
};

/// The most telling clues that follow from `tests`, best first. There may be none.
std::vector<RequiredBytes> clues_of(std::span<const Predicate> tests);

/// Whether one record's decoded parts are without something that every match holds. It is slow.
Result<bool> lacks_a_clue(std::span<const RequiredBytes> clues, record::RecordView& record);

/// Skips the records of a batch that lack a clue, without dividing the batch into records.
class Prefilter {
 public:
  /// Takes the best of `clues` that hold under `serdes`, and says whether there are any. They have
  /// to outlive their use.
  bool select(std::span<const RequiredBytes> clues, const serde::Serdes& serdes);

  /// A place in `stored` that is before the end of the first record with every clue, or its size.
  [[nodiscard]] std::size_t next_candidate(Bytes stored) const;

 private:
  std::vector<const RequiredBytes*> selected_;
};

}  // namespace sluice::filter
