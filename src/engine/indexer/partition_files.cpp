#include "engine/indexer/partition_files.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace sluice::indexer {
namespace {

/// A read opens every file, and a killed build loses the one that it was filling.
constexpr std::uint64_t usual_file_size = 4 * mib;
constexpr std::size_t small_files_joined = 16;

}  // namespace

void PartitionFiles::add(index::FileEntry entry, std::span<const index::IndexedSpan> spans) {
  std::erase_if(files_, [&](const File& file) { return file.entry.path == entry.path; });
  const auto order = [](const File& file) { return std::pair(file.entry.from, -file.entry.to); };
  File added{std::move(entry), spans.back().to, spans.size() == 1 && spans.back().is_short != 0};
  const auto place = std::ranges::upper_bound(files_, order(added), {}, order);
  files_.insert(place, std::move(added));

  std::uint64_t size = this->size();
  Offset reached = log_.from;
  for (File& file : std::exchange(files_, {})) {
    if (file.entry.to <= reached) {
      size -= file.entry.size;
      index::discard(file.entry);
      continue;
    }
    reached = file.entry.to;
    // A short span that two new files have replaced between them.
    for (; files_.size() > 1 && files_.end()[-2].records_end >= file.entry.from;
         files_.pop_back()) {
      size -= files_.back().entry.size;
      index::discard(files_.back().entry);
    }
    files_.push_back(std::move(file));
  }
  // The newest file stays, so that the next build knows where to go on.
  for (; share_ && size > *share_ && files_.size() > 1; files_.erase(files_.begin())) {
    size -= files_.front().entry.size;
    index::discard(files_.front().entry);
  }
}

Result<> PartitionFiles::write(const index::SpanRun& run) {
  add(SLUICE_TRY(folder_->write(id_, run)), run.spans);
  return {};
}

std::vector<OffsetSpan> PartitionFiles::gaps() const {
  std::vector<OffsetSpan> gaps;
  Offset from = log_.from;
  Offset reached = log_.from;
  for (const File& file : files_) {
    if (file.entry.from > reached) gaps.push_back({from, file.entry.from});
    from = std::max(file.records_end, log_.from);
    reached = file.entry.to;
  }
  // Old offsets that were dropped for room come back only when all of them fit with some to spare.
  if (share_ && !gaps.empty() && gaps.front().to == files_.front().entry.from) {
    const double needed = static_cast<double>(size()) * static_cast<double>(log_.to - log_.from) /
                          static_cast<double>(std::max<std::uint64_t>(covered(), 1));
    if (needed > 0.75 * static_cast<double>(*share_)) gaps.erase(gaps.begin());
  }
  if (reached >= log_.to) return gaps;

  // As with the carries of a counter, an offset is read again only a few times.
  for (const File& file : files_ | std::views::reverse) {
    if (!file.is_short || file.records_end != from || from - file.entry.from > log_.to - from)
      break;
    from = std::max(file.entry.from, log_.from);
  }
  gaps.push_back({from, log_.to});
  return gaps;
}

Result<> PartitionFiles::tidy() {
  std::size_t settled = files_.size();
  while (settled > 0 && files_[settled - 1].is_short) --settled;
  for (std::size_t at = 0, row = 0; at < settled; ++at) {
    const bool follows = row > 0 && files_[at].entry.from == files_[at - 1].records_end;
    const bool is_small = files_[at].entry.size < full_size() / 8;
    row = !is_small ? 0 : follows ? row + 1 : 1;
    if (row == small_files_joined)
      return join(at + 1 - row, row).and_then([this] { return tidy(); });
  }
  return {};
}

Result<> PartitionFiles::join(std::size_t first, std::size_t count) {
  index::SpanRun run;
  for (const File& file : std::span(files_).subspan(first, count))
    SLUICE_TRY(SLUICE_TRY(folder_->open(file.entry)).append_to(run));
  return write(run);
}

std::uint64_t PartitionFiles::full_size() const {
  return share_ ? std::min(usual_file_size, *share_ / 8) : usual_file_size;
}

std::uint64_t PartitionFiles::size() const {
  std::uint64_t size = 0;
  for (const File& file : files_) size += file.entry.size;
  return size;
}

std::uint64_t PartitionFiles::covered() const {
  return covered_offsets(std::ranges::to<std::vector>(files_ | std::views::transform(&File::entry)),
                         log_);
}

std::uint64_t covered_offsets(std::span<const index::FileEntry> files, OffsetSpan log) {
  Offset covered = 0;
  for (const index::FileEntry& file : files) {
    const OffsetSpan more{std::max(file.from, log.from), std::min(file.to, log.to)};
    if (more.empty()) continue;
    covered += more.to - more.from;
    log.from = more.to;
  }
  return static_cast<std::uint64_t>(covered);
}

}  // namespace sluice::indexer
