#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/core/timestamp.h"
#include "engine/filter/format.h"
#include "engine/index/token_set.h"
#include "kafka/client/source.h"
#include "net/core/descriptor.h"
#include "sluice/result.h"

namespace sluice::index {

using client::Offset;

/// A bit for each `filter::PayloadFormat`.
using FormatSet = std::uint32_t;

constexpr FormatSet only(filter::PayloadFormat format) {
  return FormatSet{1} << std::to_underlying(format);
}

/// What an index knows of the committed records in some offsets of a partition, beside their
/// tokens. It is stored as it lies in memory, so it has no padding.
struct IndexedSpan {
  Offset from = 0;
  /// The offset after its last record.
  Offset to = 0;
  /// How far the build had read. There was no record from `to` up to here.
  Offset reached = 0;
  Timestamp earliest = 0;
  Timestamp latest = 0;
  /// That of the last record. While the log has that record in that epoch, it has not been
  /// truncated before it.
  std::int32_t leader_epoch = -1;
  FormatSet key_formats = 0;
  FormatSet value_formats = 0;
  std::uint32_t token_count = 0;
  /// 1 if a record was withheld by a mask or could not be read, so that every read has to meet it.
  std::uint32_t must_scan = 0;
  /// 1 if the log ended before the span was full.
  std::uint32_t is_short = 0;
};

/// A schema of the registry that decoded some keys or values, and the digest of what it said.
struct SchemaDigest {
  /// 1 for keys, 0 for values.
  std::int32_t of_keys = 0;
  std::int32_t id = 0;
  std::uint64_t digest = 0;

  auto operator<=>(const SchemaDigest&) const = default;
};

/// The content of a file: consecutive spans of one partition, each with its set of tokens.
struct SpanRun {
  [[nodiscard]] std::size_t bytes() const;
  /// The file's bytes. Only a `SpanFile` that is opened with the same `seal` takes them.
  [[nodiscard]] std::string serialise(std::string_view seal) const;

  std::vector<IndexedSpan> spans;
  /// Each is salted with its span's `from`.
  std::vector<TokenSet> sets;
  std::set<SchemaDigest> schemas;
};

/// An open file of an index. It checks every byte that it reads, and fails as `Fault::Corrupt` if
/// any is wrong. For one thread.
class SpanFile {
 public:
  /// Reads the table at the start. A file that has gone is `Fault::NotFound`.
  static Result<SpanFile> open(const std::filesystem::path& path, std::string_view seal);

  /// At least one.
  [[nodiscard]] std::span<const IndexedSpan> spans() const { return spans_; }
  [[nodiscard]] std::span<const SchemaDigest> schemas() const { return schemas_; }

  /// False if no record of the span with this number has `token`.
  Result<bool> may_have(std::size_t span, WordToken token);

  /// Reads the whole file, and adds it to `run`.
  Result<> append_to(SpanRun& run);

  struct Block {
    /// Counted from the first block of its span.
    std::uint32_t end;
    std::uint32_t checksum;
  };

 private:
  struct SetPlace {
    std::size_t first_block;
    std::uint64_t position;
  };

  SpanFile() = default;
  Result<> read_table(std::string_view seal);
  Result<Bytes> read(std::uint64_t position, std::size_t size);
  Result<Bytes> read_block(std::size_t span, std::size_t number);

  net::Descriptor file_;
  std::vector<IndexedSpan> spans_;
  std::vector<SchemaDigest> schemas_;
  std::vector<Block> blocks_;
  std::vector<SetPlace> sets_;
  std::string buffer_;
};

}  // namespace sluice::index
