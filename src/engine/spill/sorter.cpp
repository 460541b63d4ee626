#include "engine/spill/sorter.h"

#include <algorithm>
#include <deque>
#include <queue>

#include "base/core/units.h"
#include "engine/spill/packing.h"

// A row is the size of its rest, then its key after that key's size, then its payload.

namespace sluice::spill {
namespace {

constexpr std::size_t size_bytes = sizeof(std::uint32_t);
constexpr std::size_t least_read = 4 * kib;
constexpr std::size_t most_read = 256 * kib;
constexpr std::uint64_t rows_between_checks = 16384;

std::unexpected<Error> file_failure(std::string message) {
  return fail(Error{Fault::Io, std::move(message)}.with(ErrorField::Code, Sorter::file_failed));
}

Bytes key_of_row(Bytes row) {
  row.remove_prefix(size_bytes);
  return unpack_text(row);
}

Result<> visit_row(const Sorter::Visitor& visit, Bytes row) {
  row.remove_prefix(size_bytes);
  const Bytes key = unpack_text(row);
  return visit(key, row);
}

}  // namespace

/// Reads one run from the file, a row at a time.
class Sorter::RunReader {
 public:
  RunReader(const Spool& spool, Run run, std::size_t read_size)
      : spool_(spool), left_(run), read_size_(read_size) {}

  /// Moves to the next row, and says whether there is one.
  Result<bool> advance() {
    rest_.remove_prefix(row.size());
    left_.from += row.size();
    if (left_.from == left_.to) return false;
    SLUICE_TRY(hold(size_bytes));
    Bytes start = rest_;
    const std::size_t size = size_bytes + unpack<std::uint32_t>(start);
    SLUICE_TRY(hold(size));
    row = rest_.substr(0, size);
    key = key_of_row(row);
    return true;
  }

  Bytes row;
  Bytes key;

 private:
  Result<> hold(std::size_t size) {
    if (rest_.size() >= size) return {};
    const auto wanted = std::min<std::uint64_t>(std::max(size, read_size_), left_.to - left_.from);
    if (!spool_.read(left_.from, wanted, buffer_))
      return file_failure("a temporary file in TMPDIR could not be read back");
    rest_ = buffer_;
    return {};
  }

  const Spool& spool_;
  Run left_;
  std::size_t read_size_;
  std::string buffer_;
  /// What the buffer has of `left_`.
  Bytes rest_;
};

Result<> Sorter::add(Bytes key, Bytes payload) {
  if (cutoff_ && key > *cutoff_) return {};
  std::uint64_t prefix = 0;
  key.copy(reinterpret_cast<char*>(&prefix), sizeof prefix);
  entries_.push_back({std::byteswap(prefix), rows_.size()});
  pack(rows_, static_cast<std::uint32_t>(size_bytes + key.size() + payload.size()));
  pack_text(rows_, key);
  rows_ += payload;
  if (most_ && entries_.size() / 2 > *most_) compact();
  // A buffer may grow to twice its content.
  if (2 * (rows_.size() + entries_.size() * sizeof(Entry)) < allowance_.memory) return {};
  return spill();
}

Bytes Sorter::row_at(const Entry& entry) const {
  Bytes rest = Bytes(rows_).substr(entry.position);
  return Bytes(rows_).substr(entry.position, size_bytes + unpack<std::uint32_t>(rest));
}

void Sorter::sort() {
  const auto key_at = [rows = Bytes(rows_)](const Entry& entry) {
    return key_of_row(rows.substr(entry.position));
  };
  std::ranges::sort(entries_, [&](const Entry& left, const Entry& right) {
    return left.prefix != right.prefix ? left.prefix < right.prefix : key_at(left) < key_at(right);
  });
  if (!most_ || entries_.size() <= *most_) return;
  cutoff_ = key_at(entries_[*most_]);
  entries_.resize(*most_);
}

void Sorter::compact() {
  sort();
  std::string kept;
  for (Entry& entry : entries_) {
    const Bytes row = row_at(entry);
    entry.position = kept.size();
    kept += row;
  }
  rows_ = std::move(kept);
}

Result<> Sorter::spill() {
  // Merging takes a buffer for each run.
  if (spool_.size() + rows_.size() > most_on_disk ||
      runs_.size() * least_read > allowance_.memory) {
    return fail(Fault::Limit,
                "the result needs more than {} of temporary files: narrow the range or the filter",
                format_size(spool_.size()));
  }
  if (allowance_.claim_disk) SLUICE_TRY(allowance_.claim_disk(rows_.size()));
  sort();
  const std::uint64_t from = spool_.size();
  for (const Entry& entry : entries_) {
    if (spool_.append(row_at(entry))) continue;
    return file_failure("the result is too large for memory, and TMPDIR cannot take it: " +
                        spool_.cause().message());
  }
  runs_.push_back({from, spool_.size()});
  rows_.clear();
  entries_.clear();
  return {};
}

Result<> Sorter::drain(const Visitor& visit) {
  std::uint64_t visited = 0;
  const Visitor patiently = [&](Bytes key, Bytes payload) -> Result<> {
    if (++visited % rows_between_checks == 0 && allowance_.patience)
      SLUICE_TRY(allowance_.patience());
    return visit(key, payload);
  };
  if (runs_.empty()) {
    sort();
    for (const Entry& entry : entries_) SLUICE_TRY(visit_row(patiently, row_at(entry)));
  } else {
    SLUICE_TRY(spill());
  }
  std::string().swap(rows_);
  std::vector<Entry>().swap(entries_);
  SLUICE_TRY(merge(patiently));
  spool_ = {};
  return {};
}

Result<> Sorter::merge(const Visitor& visit) {
  const auto later = [](const RunReader* left, const RunReader* right) {
    return left->key > right->key;
  };
  std::deque<RunReader> readers;
  std::priority_queue<RunReader*, std::vector<RunReader*>, decltype(later)> heads;
  for (const Run run : runs_) {
    const std::size_t share = std::clamp(allowance_.memory / runs_.size(), least_read, most_read);
    RunReader& reader = readers.emplace_back(spool_, run, share);
    if (SLUICE_TRY(reader.advance())) heads.push(&reader);
  }
  for (std::uint64_t visited = 0; !heads.empty() && visited != most_; ++visited) {
    RunReader* const first = heads.top();
    heads.pop();
    SLUICE_TRY(visit_row(visit, first->row));
    if (SLUICE_TRY(first->advance())) heads.push(first);
  }
  return {};
}

}  // namespace sluice::spill
