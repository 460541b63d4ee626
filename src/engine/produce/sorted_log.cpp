#include "engine/produce/sorted_log.h"

#include <algorithm>
#include <deque>
#include <map>

#include "kafka/protocol/batch.h"
#include "kafka/protocol/batch_builder.h"

namespace sluice::produce {
namespace {

constexpr std::size_t spooled_batch_size = 256 * kib;
/// How many runs are merged at once. Each holds a batch in memory.
constexpr std::size_t merge_width = 32;

/// Packs records that come in offset order into batches.
class RunWriter {
 public:
  explicit RunWriter(spill::Spool& spool) : spool_(spool) {}

  Result<> add(const ExportedRecord& record) {
    if (builder_.size() >= spooled_batch_size || !builder_.accepts(record.offset))
      SLUICE_TRY(seal());
    if (builder_.empty()) batch_ = {.first = record.offset, .newest = record.timestamp};
    builder_.add(record.offset, record.timestamp, record.key, record.value, record.headers);
    append_big_endian(lines_, record.line);
    batch_.last = record.offset;
    batch_.newest = std::max(batch_.newest, record.timestamp);
    ++batch_.records;
    return {};
  }

  Result<std::vector<SpooledBatch>> finish() {
    if (!builder_.empty()) SLUICE_TRY(seal());
    return std::move(batches_);
  }

 private:
  Result<> seal() {
    const std::string bytes = builder_.finish();
    batch_.position = spool_.size();
    batch_.size = static_cast<std::uint32_t>(bytes.size());
    batches_.push_back(batch_);
    SLUICE_TRY(spool_.append(bytes));
    return spool_.append(std::exchange(lines_, {}));
  }

  spill::Spool& spool_;
  wire::BatchBuilder builder_;
  std::string lines_;
  SpooledBatch batch_;
  std::vector<SpooledBatch> batches_;
};

/// Reads the records of spooled batches back. It may not be moved once it has advanced.
class RunReader {
 public:
  RunReader(const spill::Spool& spool, std::span<const SpooledBatch> batches)
      : spool_(spool), batches_(batches) {}

  /// False at the end.
  Result<bool> advance() {
    wire::RawRecord raw;
    while (!records_ || !records_->next(raw)) {
      if (records_) SLUICE_TRY(records_->status());
      if (batches_.empty()) return false;
      SLUICE_TRY(load(batches_.front()));
      batches_ = batches_.subspan(1);
    }
    headers_.clear();
    wire::HeaderReader headers(raw.headers);
    for (wire::RawHeader header; headers.next(header);) headers_.push_back(header);
    const auto line = load_big_endian<std::uint64_t>(&bytes_[next_line_]);
    next_line_ += sizeof line;
    record_ = {raw.offset, raw.timestamp, line, raw.key, raw.value, headers_};
    return true;
  }

  /// Lasts until the next `advance`.
  [[nodiscard]] const ExportedRecord& record() const { return record_; }

 private:
  Result<> load(const SpooledBatch& batch) {
    SLUICE_TRY(
        spool_.read(batch.position, batch.size + batch.records * sizeof(std::uint64_t), bytes_));
    const wire::Batch parsed = SLUICE_TRY(wire::parse_batch(Bytes(bytes_).substr(0, batch.size)));
    records_.emplace(parsed.header, parsed.payload());
    next_line_ = batch.size;
    return {};
  }

  const spill::Spool& spool_;
  std::span<const SpooledBatch> batches_;
  std::string bytes_;
  std::optional<wire::RecordReader> records_;
  std::size_t next_line_ = 0;
  std::vector<wire::RawHeader> headers_;
  ExportedRecord record_;
};

/// Lines the batches up in as few sorted runs as they allow. An export in either order makes one.
std::deque<std::vector<SpooledBatch>> runs_of(std::vector<SpooledBatch> batches) {
  std::ranges::sort(batches, {}, &SpooledBatch::first);
  std::deque<std::vector<SpooledBatch>> runs;
  std::multimap<client::Offset, std::vector<SpooledBatch>*> by_end;
  for (const SpooledBatch& batch : batches) {
    const bool fits = !by_end.empty() && by_end.begin()->first < batch.first;
    auto* const run = fits ? by_end.extract(by_end.begin()).mapped() : &runs.emplace_back();
    run->push_back(batch);
    by_end.emplace(batch.last, run);
  }
  return runs;
}

}  // namespace

Result<> SortedLog::add(std::span<ExportedRecord> records) {
  if (!std::ranges::is_sorted(records, {}, &ExportedRecord::offset))
    std::ranges::sort(records, {}, &ExportedRecord::offset);
  RunWriter writer(*spool_);
  const ExportedRecord* previous = nullptr;
  for (const ExportedRecord& record : records) {
    const bool repeated = previous != nullptr && previous->offset == record.offset;
    SLUICE_TRY(repeated ? note_repeat(*previous, record) : writer.add(record));
    previous = &record;
  }
  std::ranges::copy(SLUICE_TRY(writer.finish()), std::back_inserter(batches_));
  return {};
}

Result<> SortedLog::finish() {
  auto runs = runs_of(std::exchange(batches_, {}));
  while (runs.size() > 1) {
    std::vector<std::vector<SpooledBatch>> some;
    for (; !runs.empty() && some.size() < merge_width; runs.pop_front())
      some.push_back(std::move(runs.front()));
    runs.push_back(SLUICE_TRY(merge(some)));
  }
  if (!runs.empty()) batches_ = std::move(runs.front());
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
    const auto offset_of = [](const RunReader* reader) { return reader->record().offset; };
    RunReader*& first = *std::ranges::min_element(open, {}, offset_of);
    SLUICE_TRY(writer.add(first->record()));
    for (RunReader*& other : open) {
      if (other == first || offset_of(other) != offset_of(first)) continue;
      SLUICE_TRY(note_repeat(first->record(), other->record()));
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
  const auto recent = [&](const SpooledBatch& batch) { return batch.newest >= time; };
  RunReader reader(*spool_, {std::ranges::find_if(batches_, recent), batches_.end()});
  while (SLUICE_TRY(reader.advance())) {
    if (reader.record().timestamp >= time) return reader.record().offset;
  }
  return -1;
}

}  // namespace sluice::produce
