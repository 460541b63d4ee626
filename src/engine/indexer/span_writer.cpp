#include "engine/indexer/span_writer.h"

#include <algorithm>

#include "engine/scan/index_binding.h"

namespace sluice::indexer {

SpanWriter::SpanWriter(PartitionFiles& files, const scan::Decoding& decoding, OffsetSpan stretch,
                       std::uint64_t full_weight)
    : files_(&files),
      decoding_(&decoding),
      stretch_(stretch),
      full_weight_(full_weight),
      span_{.from = stretch.from} {}

Result<> SpanWriter::add(const RecordRow& row, Bytes tokens) {
  if (row.may_start_span) [[unlikely]] {
    const std::uint64_t by_place =
        std::min(static_cast<std::uint64_t>(span_.from), full_weight_) * 16;
    if (weight_ >= std::clamp(by_place, full_weight_ / 16 + 1, full_weight_ + 1))
      SLUICE_TRY(close_span());
  }
  if (row.leader_epoch < 0) [[unlikely]]
    return fail(Fault::Invalid, "its records have no leader epochs, which an index needs");
  span_.earliest = weight_ == 0 ? row.timestamp : std::min(span_.earliest, row.timestamp);
  span_.latest = weight_ == 0 ? row.timestamp : std::max(span_.latest, row.timestamp);
  weight_ += row.weight;
  span_.to = span_.reached = row.offset + 1;
  span_.leader_epoch = row.leader_epoch;
  span_.key_formats |= index::only(row.key_format);
  span_.value_formats |= index::only(row.value_format);
  if (std::exchange(follows_unread_, false) || row.must_scan) span_.must_scan = 1;
  if (std::exchange(last_key_schema_, row.key_schema) != row.key_schema)
    schemas_.emplace(true, row.key_schema);
  if (std::exchange(last_value_schema_, row.value_schema) != row.value_schema)
    schemas_.emplace(false, row.value_schema);

  const std::size_t had = tokens_.size();
  tokens_.resize(had + row.token_count);
  tokens.copy(reinterpret_cast<char*>(tokens_.data() + had), tokens.size());
  return {};
}

Result<> SpanWriter::close_span() {
  for (const auto& [of_keys, id] : std::exchange(schemas_, {})) {
    if (id >= 0) run_.schemas.insert(SLUICE_TRY(scan::digest_schema(*decoding_, of_keys, id)));
  }
  last_key_schema_ = last_value_schema_ = -1;
  run_.sets.push_back(index::TokenSet::of(tokens_, static_cast<std::uint64_t>(span_.from)));
  span_.token_count = run_.sets.back().count;
  run_.spans.push_back(std::exchange(span_, {.from = span_.to}));
  tokens_.clear();
  weight_ = 0;
  return run_.bytes() >= files_->full_size() ? flush() : Result<>();
}

Result<> SpanWriter::flush() {
  return run_.spans.empty() ? Result<>() : files_->write(std::exchange(run_, {}));
}

Result<> SpanWriter::finish() {
  // The last span has a file of its own, so that a later build can replace it.
  SLUICE_TRY(flush());
  if (weight_ == 0) return {};
  span_.reached = stretch_.to;
  span_.is_short = 1;
  SLUICE_TRY(close_span());
  return flush();
}

}  // namespace sluice::indexer
