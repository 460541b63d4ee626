#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/index/folder.h"
#include "engine/scan/request.h"

namespace sluice::indexer {

using scan::Offset;
using scan::OffsetSpan;

/// The sound files of one partition of an index, for a build that holds the index's lock. It says
/// what is left to index, takes new files, and keeps them few and within a share of the disk.
class PartitionFiles {
 public:
  /// `log` is what the partition holds now. `folder` has to outlive this.
  PartitionFiles(const index::Folder& folder, client::PartitionId id, OffsetSpan log,
                 std::optional<std::uint64_t> share)
      : folder_(&folder), id_(id), log_(log), share_(share) {}

  /// Takes a file that is on disk. It removes those that the others make needless.
  void add(index::FileEntry entry, std::span<const index::IndexedSpan> spans);
  Result<> write(const index::SpanRun& run);

  /// What to index, in order. The last may take in short spans, to replace them with a longer one.
  [[nodiscard]] std::vector<OffsetSpan> gaps() const;

  /// Joins long rows of small files.
  Result<> tidy();

  /// A file of this size is large enough.
  [[nodiscard]] std::uint64_t full_size() const;

  [[nodiscard]] client::PartitionId id() const { return id_; }
  [[nodiscard]] OffsetSpan log() const { return log_; }
  [[nodiscard]] std::uint64_t size() const;
  /// How many offsets of the log the files cover.
  [[nodiscard]] std::uint64_t covered() const;

 private:
  struct File {
    index::FileEntry entry;
    /// The offset after its last record.
    Offset records_end = 0;
    bool is_short = false;
  };

  Result<> join(std::size_t first, std::size_t count);

  const index::Folder* folder_;
  client::PartitionId id_;
  OffsetSpan log_;
  std::optional<std::uint64_t> share_;
  /// Sorted. Each ends after the one before.
  std::vector<File> files_;
};

/// How many offsets of `log` some files of one partition cover. They are as `Folder::files` sorts.
std::uint64_t covered_offsets(std::span<const index::FileEntry> files, OffsetSpan log);

}  // namespace sluice::indexer
