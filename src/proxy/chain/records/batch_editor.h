#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kafka/protocol/batch.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// Rewrites one partition's fetched data, batch by batch, on one thread. Every offset, timestamp
/// and producer's field stays as it was.
class BatchEditor {
 public:
  /// Adds a batch as it is.
  void copy(const wire::Batch& batch);

  /// Starts a batch with the fields of `header`.
  void begin(const wire::BatchHeader& header);
  /// Adds a record, with the verdict's key, value and headers if that is `Replace`.
  void add(const Record& record, const RecordVerdict* verdict = nullptr);
  /// Compresses and seals the batch. One that got no record is left out.
  void end();

  /// Returns the data, which covers every offset up to `offset`. If nothing in it is at `offset`, a
  /// commit marker is put there: no other way moves every client past hidden records.
  std::string finish_at(std::int64_t offset, std::int32_t leader_epoch);
  std::string finish() { return std::move(out_); }

  [[nodiscard]] std::size_t size() const { return out_.size(); }

 private:
  /// The last batch of `out_`.
  struct Last {
    wire::BatchHeader header;
    std::size_t at = 0;
    /// Of its last record, if it was rewritten.
    std::int64_t offset = 0;
  };

  std::string out_;
  std::optional<Last> last_;
  wire::BatchHeader header_;
  std::int64_t offset_ = 0;
  /// The open batch's records, not yet compressed.
  std::string records_;
  std::string headers_;
};

}  // namespace sluice::proxy
