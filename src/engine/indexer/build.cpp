#include "engine/indexer/build.h"

#include <algorithm>
#include <map>
#include <thread>

#include "base/core/time_limit.h"
#include "engine/indexer/span_writer.h"
#include "engine/scan/index_binding.h"
#include "engine/scan/inspector.h"
#include "engine/scan/read.h"
#include "engine/spill/packing.h"

namespace sluice::indexer {
namespace {

using namespace std::chrono_literals;
using client::PartitionId;

/// Each holds the tokens of a span, and a file.
constexpr std::size_t partitions_at_once = 12;
constexpr std::uint64_t starts_per_span = 64;

std::uint64_t length_of(OffsetSpan range) {
  return range.empty() ? 0 : static_cast<std::uint64_t>(range.to - range.from);
}

/// One run of `build`. It is also the sink of the reads that it makes.
class Build final : public scan::Sink {
 public:
  Build(const BuildRequest& request, client::Source& source) : request_(request), source_(source) {}

  Result<BuildReport> run() && {
    if (request_.topic.id.empty())
      return fail(Fault::Unsupported, "an index needs topic ids, which Kafka has from version 2.8");
    SLUICE_TRY(token_renderer(request_.fields, 1));
    // A source that cannot ask is refused before anything is written.
    SLUICE_TRY(source_.epoch_ends({}));
    const index::Folder folder = SLUICE_TRY(open_folder());
    const net::Descriptor lock = SLUICE_TRY(wait_for_lock(folder));
    SLUICE_TRY(survey(folder));
    SLUICE_TRY(fill_gaps());
    for (PartitionFiles& files : partitions_) {
      SLUICE_TRY(files.tidy());
      report_.covered += files.covered();
      report_.size += files.size();
    }
    if (report_.records > 0 && !has_field_) report_.absent = request_.fields;
    // Plain text is searched as text.
    formats_.values[std::to_underlying(scan::PayloadFormat::Text)] = 0;
    scan::FormatInspector::of_everything().report(request_.topic.name, formats_,
                                                  report_.unsearched);
    return std::move(report_);
  }

  std::unique_ptr<scan::Renderer> renderer() override {
    const auto between = static_cast<std::uint32_t>(request_.span_weight / starts_per_span);
    return token_renderer(request_.fields, between).value();
  }

  Result<> write(std::string_view rendered) override {
    SpanWriter* writer = nullptr;
    while (!rendered.empty()) {
      const auto row = spill::unpack<RecordRow>(rendered);
      const Bytes tokens = rendered.substr(0, row.token_count * sizeof(index::WordToken));
      rendered.remove_prefix(tokens.size());
      // A task has the records of one partition.
      if (writer == nullptr) writer = &writers_.at(row.partition);
      SLUICE_TRY(writer->add(row, tokens));
      ++report_.records;
      has_field_ = has_field_ || row.has_field;
      report_.unread += row.must_scan ? 1 : 0;
      formats_.add({.value = row.value_format});
    }
    return Clock::now() < next_flush_ ? Result<>() : flush();
  }

  bool tick(const scan::Progress& progress) override {
    const double done = static_cast<double>(offsets_done_) +
                        progress.share.value_or(0) * static_cast<double>(offsets_under_way_);
    return request_.tick(
        {.records = report_.records, .share = done / static_cast<double>(offsets_to_do_)});
  }

 private:
  void note_repair(std::string_view why) {
    if (report_.repaired.empty()) report_.repaired = why;
  }

  Result<index::Folder> open_folder() {
    const index::Binding binding =
        scan::binding_of(request_.home, request_.topic, request_.decoding, request_.fields);
    const auto [others, trouble] = index::Folder::find(request_.home.folder, binding.topic);
    if (trouble) note_repair(trouble->message);
    for (const index::Folder& other : others) {
      const index::Binding& its = other.binding();
      if (its.connection != binding.connection || its.topic_id == binding.topic_id) continue;
      note_repair("the topic was deleted and made again");
      SLUICE_TRY(other.remove());
    }
    return index::Folder::make(request_.home.folder, binding);
  }

  Result<net::Descriptor> wait_for_lock(const index::Folder& folder) const {
    for (;; std::this_thread::sleep_for(50ms)) {
      if (auto lock = SLUICE_TRY(folder.try_lock())) return *std::move(lock);
      if (!request_.tick({.waiting = true})) return fail(Fault::Cancelled, "the build was stopped");
    }
  }

  /// Gives each partition the files that are sound, and removes the others.
  Result<> survey(const index::Folder& folder) {
    const std::vector<OffsetSpan> logs = SLUICE_TRY(log_ranges(request_.topic, source_));
    for (const OffsetSpan log : logs) report_.offsets += length_of(log);
    for (const OffsetSpan log : logs) {
      const double part = static_cast<double>(length_of(log)) /
                          static_cast<double>(std::max<std::uint64_t>(report_.offsets, 1));
      const auto share = request_.disk.transform([&](std::uint64_t disk) {
        return static_cast<std::uint64_t>(static_cast<double>(disk) * part);
      });
      partitions_.emplace_back(folder, static_cast<PartitionId>(partitions_.size()), log, share);
    }

    std::vector<std::pair<index::FileEntry, std::size_t>> files_and_span_counts;
    std::vector<client::TopicPartition> partitions;
    std::vector<index::IndexedSpan> spans;
    for (index::FileEntry& entry : SLUICE_TRY(folder.files())) {
      const auto place = static_cast<std::size_t>(entry.partition);
      if (place >= logs.size()) continue;
      const auto file = open_checked(folder, entry);
      if (!file && file.error().fault == Fault::Unavailable) return fail(file.error());
      if (!file && file.error().fault != Fault::NotFound) note_repair(file.error().message);
      if (!file) {
        index::discard(entry);
        continue;
      }
      const std::size_t had = spans.size();
      std::ranges::copy_if(file->spans(), std::back_inserter(spans),
                           [&](const auto& span) { return span.to > logs[place].from; });
      partitions.resize(spans.size(), {request_.topic.name, entry.partition});
      files_and_span_counts.emplace_back(std::move(entry), spans.size() - had);
    }

    const std::vector<bool> kept = SLUICE_TRY(scan::still_in_log(partitions, spans, source_));
    std::size_t first = 0;
    for (const auto& [entry, count] : files_and_span_counts) {
      const auto own = kept.begin() + static_cast<std::ptrdiff_t>(first);
      const bool is_sound =
          std::all_of(own, own + static_cast<std::ptrdiff_t>(count), std::identity());
      if (!is_sound) note_repair(scan::truncated_note);
      if (is_sound && count > 0) {
        partitions_[static_cast<std::size_t>(entry.partition)].add(
            entry, std::span(spans).subspan(first, count));
      } else {
        index::discard(entry);
      }
      first += count;
    }
    return {};
  }

  Result<index::SpanFile> open_checked(const index::Folder& folder,
                                       const index::FileEntry& entry) const {
    index::SpanFile file = SLUICE_TRY(folder.open(entry));
    SLUICE_TRY(scan::check_schemas(request_.decoding, file.schemas()));
    if (index::SpanRun all; request_.check) SLUICE_TRY(file.append_to(all));
    return file;
  }

  Result<> fill_gaps() {
    std::vector<std::vector<OffsetSpan>> gaps;
    for (const PartitionFiles& files : partitions_) {
      for (const OffsetSpan gap : gaps.emplace_back(files.gaps())) offsets_to_do_ += length_of(gap);
    }
    while (offsets_done_ < offsets_to_do_) {
      const client::Topic& topic = request_.topic;
      query::Cursor::Topic stretches{topic.name, topic.id, topic.partitions};
      writers_.clear();
      for (std::size_t at = 0; at < gaps.size() && writers_.size() < partitions_at_once; ++at) {
        if (gaps[at].empty()) continue;
        const OffsetSpan gap = gaps[at].front();
        gaps[at].erase(gaps[at].begin());
        stretches.partitions.push_back({partitions_[at].id(), gap});
        writers_.try_emplace(partitions_[at].id(), partitions_[at], request_.decoding, gap,
                             request_.span_weight);
        offsets_under_way_ += length_of(gap);
      }
      if (const Result<> read = read_stretches({.topics = {std::move(stretches)}}); !read) {
        std::ignore = flush();
        return read;
      }
      for (auto& [id, writer] : writers_) SLUICE_TRY(writer.finish());
      offsets_done_ += std::exchange(offsets_under_way_, 0);
    }
    return {};
  }

  Result<> read_stretches(query::Cursor stretches) {
    scan::ReadRequest read{
        .search = {.cursor = std::move(stretches), .max_rate = request_.max_rate},
        .decoding = [this](const std::string&) { return request_.decoding; },
        .workers = request_.workers,
        .memory = request_.memory};
    for (;;) {
      scan::Summary summary = SLUICE_TRY(scan::read(read, source_, *this));
      if (summary.stop == scan::Stop::End) return {};
      if (!summary.error) return fail(Fault::Cancelled, "the build was stopped");
      // A batch that cannot be read stays for every search to meet, and the rest is indexed.
      if (!summary.failed_at || !summary.cursor || summary.error->fault != Fault::Corrupt ||
          !read.search.pass.insert(*summary.failed_at).second)
        return fail(*summary.error);
      writers_.at(summary.failed_at->partition.partition).mark_unread();
      ++report_.unread;
      read.search.cursor = std::move(summary.cursor);
    }
  }

  Result<> flush() {
    next_flush_ = Clock::now() + flush_interval_;
    for (auto& [id, writer] : writers_) SLUICE_TRY(writer.flush());
    return {};
  }

  const BuildRequest& request_;
  client::Source& source_;
  BuildReport report_;
  scan::FormatCounts formats_;
  bool has_field_ = false;
  std::vector<PartitionFiles> partitions_;
  std::map<PartitionId, SpanWriter> writers_;
  std::uint64_t offsets_to_do_ = 0;
  std::uint64_t offsets_done_ = 0;
  std::uint64_t offsets_under_way_ = 0;
  /// About the most work that a killed build loses.
  const std::chrono::milliseconds flush_interval_ = time_limit(1s);
  Clock::time_point next_flush_ = Clock::now() + flush_interval_;
};

}  // namespace

Result<BuildReport> build(const BuildRequest& request, client::Source& source) {
  return Build(request, source).run();
}

Result<std::vector<OffsetSpan>> log_ranges(const client::Topic& topic, client::Source& source) {
  std::vector<client::TopicPartition> partitions;
  partitions.reserve(static_cast<std::size_t>(topic.partitions));
  for (PartitionId id = 0; id < topic.partitions; ++id) partitions.push_back({topic.name, id});
  const auto isolation = client::Isolation::Committed;
  const auto starts = SLUICE_TRY(source.offsets(partitions, client::earliest_time, isolation));
  const auto ends = SLUICE_TRY(source.offsets(partitions, client::latest_time, isolation));
  std::vector<OffsetSpan> ranges;
  ranges.reserve(starts.size());
  for (std::size_t at = 0; at < starts.size(); ++at) ranges.push_back({starts[at], ends[at]});
  return ranges;
}

}  // namespace sluice::indexer
