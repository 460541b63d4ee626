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
  /// The requirement only holds when the key's, or the value's, serde shows bytes as stored.
  bool needs_verbatim_key = false;
  bool needs_verbatim_value = false;
};

/// What `tests` require of a record's stored bytes, likely rarest first. There may be nothing.
std::vector<RequiredBytes> required_bytes_of(std::span<const Predicate> tests);

/// Whether one record's decoded parts are without something that every match holds. It is slow.
Result<bool> lacks_required_bytes(std::span<const RequiredBytes> required,
                                  record::RecordView& record);

/// Skips the records of a batch that lack some `RequiredBytes`, without dividing the batch into
/// records. For one thread.
class Prefilter {
 public:
  /// Takes the best of `required` that hold under `serdes`, and says whether there are any. They
  /// have to outlive their use.
  bool select(std::span<const RequiredBytes> required, const serde::Serdes& serdes);

  /// A place in `stored` that is before the end of the first record that could match, or its size.
  [[nodiscard]] std::size_t next_candidate(Bytes stored) const;

 private:
  std::vector<const RequiredBytes*> selected_;
};

}  // namespace sluice::filter
