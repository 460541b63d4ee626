#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "engine/index/span_file.h"
#include "engine/indexer/partition_files.h"
#include "engine/indexer/token_renderer.h"

namespace sluice::indexer {

/// Cuts the records of one stretch of a partition into spans, and writes those to its files. Where
/// it cuts depends only on the records' offsets and weights. Its arguments have to outlive it.
class SpanWriter {
 public:
  /// A span is full at `full_weight`, or sooner near the start of the log, so that a small topic
  /// has several.
  SpanWriter(PartitionFiles& files, const scan::Decoding& decoding, OffsetSpan stretch,
             std::uint64_t full_weight);

  /// Takes the next record. `tokens` are the bytes of its tokens.
  Result<> add(const RecordRow& row, Bytes tokens);

  /// The offsets before the next record could not be read.
  void mark_unread() { follows_unread_ = true; }

  /// Writes the spans that are full.
  Result<> flush();

  /// Writes all that is left, once the whole stretch has been read.
  Result<> finish();

 private:
  Result<> close_span();

  PartitionFiles* files_;
  const scan::Decoding* decoding_;
  OffsetSpan stretch_;
  std::uint64_t full_weight_;

  index::IndexedSpan span_;
  std::uint64_t weight_ = 0;
  std::vector<index::WordToken> tokens_;
  /// Whether each is of keys, and its id.
  std::set<std::pair<bool, std::int32_t>> schemas_;
  std::int32_t last_key_schema_ = -1;
  std::int32_t last_value_schema_ = -1;
  bool follows_unread_ = false;
  /// Full spans that are not on disk yet.
  index::SpanRun run_;
};

}  // namespace sluice::indexer
