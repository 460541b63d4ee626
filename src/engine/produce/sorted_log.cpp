#include "engine/produce/sorted_log.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>

#include "kafka/protocol/batch.h"
#include "kafka/protocol/batch_builder.h"

namespace sluice::produce {
namespace {

constexpr std::size_t block_size = 256 * kib;
/// How many runs are merged at once. Each holds a block in memory.
constexpr std::size_t merge_width = 32;

/// Packs entries that come in offset order into blocks.
class RunWriter {
 public:
  explicit RunWriter(Spool& spool) : spool_(spool) {}

  Result<> add(const ExportedRecord& entry) {
    if (builder_.size() >= block_size || !builder_.accepts(entry.offset)) SLUICE_TRY(seal());
    if (builder_.empty()) block_ = {.first = entry.offset, .newest = entry.timestamp};
    builder_.add(entry.offset, entry.timestamp, entry.key, entry.value, entry.headers);
    append_big_endian(lines_, entry.line);
    block_.last = entry.offset;
    block_.newest = std::max(block_.newest, entry.timestamp);
    ++block_.records;
    return {};
  }

  Result<std::vector<SpooledBatch>> finish() {
    if (!builder_.empty()) SLUICE_TRY(seal());
    return std::move(blocks_);
  }

 private:
  Result<> seal() {
    const std::string batch = builder_.finish();
    block_.position = spool_.size();
    block_.size = static_cast<std::uint32_t>(batch.size());
    blocks_.push_back(block_);
    SLUICE_TRY(spool_.append(batch));
    return spool_.append(std::exchange(lines_, {}));
  }

  Spool& spool_;
  wire::BatchBuilder builder_;
  std::string lines_;
  SpooledBatch block_;
  std::vector<SpooledBatch> blocks_;
};

/// Reads the entries of blocks back. It may not be moved once it has advanced.
class RunReader {
 public:
  RunReader(const Spool& spool, std::span<const SpooledBatch> blocks)
      : spool_(spool), blocks_(blocks) {}

  /// False at the end.
  Result<bool> advance() {
    wire::RawRecord record;
    while (!records_ || !records_->next(record)) {
      if (records_) SLUICE_TRY(records_->status());
      if (blocks_.empty()) return false;
      SLUICE_TRY(load(blocks_.front()));
      blocks_ = blocks_.subspan(1);
    }
    headers_.clear();
    wire::HeaderReader headers(record.headers);
    for (wire::RawHeader header; headers.next(header);) headers_.push_back(header);
    const auto line = load_big_endian<std::uint64_t>(&bytes_[next_line_]);
    next_line_ += sizeof line;
    entry_ = {record.offset, record.timestamp, line, record.key, record.value, headers_};
    return true;
  }

  /// Lasts until the next `advance`.
  [[nodiscard]] const ExportedRecord& entry() const { return entry_; }

 private:
  Result<> load(const SpooledBatch& block) {
    SLUICE_TRY(
        spool_.read(block.position, block.size + block.records * sizeof(std::uint64_t), bytes_));
    const wire::Batch batch = SLUICE_TRY(wire::parse_batch(Bytes(bytes_).substr(0, block.size)));
    records_.emplace(batch.header, batch.payload());
    next_line_ = block.size;
    return {};
  }

  const Spool& spool_;
  std::span<const SpooledBatch> blocks_;
  std::string bytes_;
  std::optional<wire::RecordReader> records_;
  std::size_t next_line_ = 0;
  std::vector<wire::RawHeader> headers_;
  ExportedRecord entry_;
};

/// Lines the blocks up in as few runs as they allow. An export in either order makes just one.
std::deque<std::vector<SpooledBatch>> runs_of(std::vector<SpooledBatch> blocks) {
  std::ranges::sort(blocks, {}, &SpooledBatch::first);
  std::deque<std::vector<SpooledBatch>> runs;
  std::multimap<client::Offset, std::vector<SpooledBatch>*> by_end;
  for (const SpooledBatch& block : blocks) {
    const bool fits = !by_end.empty() && by_end.begin()->first < block.first;
    auto* const run = fits ? by_end.extract(by_end.begin()).mapped() : &runs.emplace_back();
    run->push_back(block);
    by_end.emplace(block.last, run);
  }
  return runs;
}

}  // namespace

Result<> SortedLog::add(std::span<ExportedRecord> entries) {
  if (!std::ranges::is_sorted(entries, {}, &ExportedRecord::offset))
    std::ranges::sort(entries, {}, &ExportedRecord::offset);
  RunWriter writer(*spool_);
  const ExportedRecord* previous = nullptr;
  for (const ExportedRecord& entry : entries) {
    const bool repeated = previous != nullptr && previous->offset == entry.offset;
    SLUICE_TRY(repeated ? note_repeat(*previous, entry) : writer.add(entry));
    previous = &entry;
  }
  std::ranges::copy(SLUICE_TRY(writer.finish()), std::back_inserter(blocks_));
  return {};
}

Result<> SortedLog::finish() {
  auto runs = runs_of(std::exchange(blocks_, {}));
  while (runs.size() > 1) {
    std::vector<std::vector<SpooledBatch>> some;
    for (; !runs.empty() && some.size() < merge_width; runs.pop_front())
      some.push_back(std::move(runs.front()));
    runs.push_back(SLUICE_TRY(merge(some)));
  }
  if (!runs.empty()) blocks_ = std::move(runs.front());
  return {};
}

Result<std::vector<SpooledBatch>> SortedLog::merge(
    std::span<const std::vector<SpooledBatch>> runs) {
  std::deque<RunReader> readers;
  std::vector<RunReader*> open;
  for (const auto& run : runs) {
    open.push_back(&readers.emplace_back(*spool_, run));
    SLUICE_TRY(open.back()->advance());
  }
  RunWriter writer(*spool_);
  while (!open.empty()) {
    const auto offset_of = [](const RunReader* reader) { return reader->entry().offset; };
    RunReader*& first = *std::ranges::min_element(open, {}, offset_of);
    SLUICE_TRY(writer.add(first->entry()));
    for (RunReader*& other : open) {
      if (other == first || offset_of(other) != offset_of(first)) continue;
      SLUICE_TRY(note_repeat(first->entry(), other->entry()));
      if (!SLUICE_TRY(other->advance())) other = nullptr;
    }
    if (!SLUICE_TRY(first->advance())) first = nullptr;
    std::erase(open, nullptr);
  }
  return writer.finish();
}

Result<> SortedLog::note_repeat(const ExportedRecord& one, const ExportedRecord& other) {
  ++repeats_;
  if (one.timestamp == other.timestamp && one.key == other.key && one.value == other.value &&
      std::ranges::equal(one.headers, other.headers)) {
    return {};
  }
  return fail(Fault::Invalid,
              "lines {} and {} are different records with one topic, partition and offset ({}): "
              "read exports from different clusters one at a time",
              std::min(one.line, other.line), std::max(one.line, other.line), one.offset);
}

Result<client::Offset> SortedLog::offset_at(Timestamp time) const {
  const auto recent = [&](const SpooledBatch& block) { return block.newest >= time; };
  RunReader reader(*spool_, {std::ranges::find_if(blocks_, recent), blocks_.end()});
  while (SLUICE_TRY(reader.advance())) {
    if (reader.entry().timestamp >= time) return reader.entry().offset;
  }
  return -1;
}

}  // namespace sluice::produce
