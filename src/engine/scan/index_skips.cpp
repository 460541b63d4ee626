#include "engine/scan/index_skips.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/core/strings.h"
#include "engine/filter/whole_words.h"
#include "engine/index/field.h"
#include "engine/scan/index_binding.h"
#include "engine/scan/span_judge.h"

namespace sluice::scan {
namespace {

using Verdict = SpanJudge::Verdict;
using Parts = std::map<client::PartitionId, PlannedPartition*>;

/// Sorts skips from any number of indexes, and joins those that touch.
std::vector<IndexSkip> joined(std::vector<IndexSkip> skips) {
  std::ranges::sort(skips, {}, [](const IndexSkip& skip) { return skip.range.from; });
  std::vector<IndexSkip> apart;
  for (const IndexSkip& skip : skips) {
    if (apart.empty() || skip.range.from > apart.back().range.to) apart.push_back(skip);
    apart.back().range.to = std::max(apart.back().range.to, skip.range.to);
    apart.back().earliest = std::min(apart.back().earliest, skip.earliest);
  }
  return apart;
}

class IndexConsultation {
 public:
  explicit IndexConsultation(ReadState& state) : state_(state), home_(*state.request.index) {}

  void look_up(const PlannedTopic& topic, const Parts& parts) {
    SpanJudge judge(state_.request, state_.plan.settings, topic);
    const bool has_times = state_.plan.settings.times != TimeRange();
    if (!judge.has_needs_in({}) && !has_times && !could_seek_words()) return;
    const std::vector<index::Folder> folders = folders_of(topic, judge);
    const auto serves = [&](const index::Folder& folder) {
      return judge.has_needs_in(folder.binding().fields);
    };
    if (state_.request.search.filter.word && judge.has_needs_in({}) && !folders.empty() &&
        std::ranges::none_of(folders, serves)) {
      note(topic, formatted("it has only {}, which a condition with = searches",
                            join(folders.front().binding().fields, " and ")));
    }
    for (const index::Folder& folder : folders) {
      const std::vector<std::string>& fields = folder.binding().fields;
      const auto files = folder.files();
      if (!files) note(topic, files.error().message);
      if (!files) continue;
      if (could_seek_words() && words_need().is_indexed_by(fields) && covers_most(*files, parts))
        state_.summary.word_hint = true;
      if (!serves(folder) && !has_times) continue;
      for (const index::FileEntry& file : *files) {
        const auto part = parts.find(file.partition);
        if (part == parts.end() || !overlaps(*part->second, {file.from, file.to})) continue;
        const Result<> judged = judge_file(folder, file, *part->second, judge);
        // A build replaces files as it goes.
        if (judged || judged.error().fault == Fault::NotFound) continue;
        note(topic, judged.error().message);
        if (judged.error().fault == Fault::Corrupt) index::discard(file);
        if (judged.error().fault == Fault::Unavailable) break;
      }
    }
  }

  /// Gives the parts the skips that the log bears out.
  void settle(client::Source& source) {
    const auto kept = still_in_log(partitions_, spans_, source);
    if (!kept) return note(*found_.front().part->topic, kept.error().message);
    const auto starts = log_starts(source);
    if (!starts) return note(*found_.front().part->topic, starts.error().message);
    for (std::size_t at = 0; at < found_.size(); ++at) {
      const auto& [part, file, lacks_key] = found_[at];
      if (!(*kept)[at]) {
        note(*part->topic, truncated_note);
        index::discard(files_[file]);
        continue;
      }
      const index::IndexedSpan& span = spans_[at];
      const Offset start = starts->contains(part->partition) ? starts->at(part->partition) : 0;
      if (span.to <= start) continue;
      part->skips.push_back({{std::max(span.from, start), span.to}, span.earliest});
      if (lacks_key) part->skips_for_key.push_back(part->skips.back());
      constexpr index::FormatSet json = index::only(PayloadFormat::Json);
      // So that text beside it is not reported as a topic with no JSON.
      state_.formats[part->topic].add(
          {(span.key_formats & json) != 0 ? PayloadFormat::Json : PayloadFormat::Plain,
           (span.value_formats & json) != 0 ? PayloadFormat::Json : PayloadFormat::Plain});
    }
  }

 private:
  struct Found {
    PlannedPartition* part;
    std::size_t file;
    bool lacks_key;
  };

  /// Retention may have overtaken a cursor. What it took is not skipped, so that the fetch reports
  /// it.
  Result<std::map<client::TopicPartition, Offset>> log_starts(client::Source& source) const {
    std::map<client::TopicPartition, Offset> starts;
    if (!state_.request.search.cursor || partitions_.empty()) return starts;
    const std::set distinct(partitions_.begin(), partitions_.end());
    const std::vector asked(distinct.begin(), distinct.end());
    const std::vector<Offset> offsets =
        SLUICE_TRY(source.offsets(asked, client::earliest_time, client::Isolation::Committed));
    for (std::size_t at = 0; at < asked.size(); ++at) starts[asked[at]] = offsets[at];
    return starts;
  }

  void note(const PlannedTopic& topic, std::string_view why) {
    if (!state_.summary.index_note.empty()) return;
    state_.summary.index_note =
        formatted("scanned where the index of {} could not be used: {}", topic.metadata.name, why);
  }

  std::vector<index::Folder> folders_of(const PlannedTopic& topic, const SpanJudge& judge) {
    auto [folders, trouble] = index::Folder::find(home_.folder, topic.metadata.name);
    if (trouble) note(topic, trouble->message);
    if (folders.empty() || topic.metadata.id.empty()) return {};
    const index::Binding wanted = binding_of(home_, topic.metadata, topic.decoding, {});
    std::vector<index::Folder> fitting;
    std::string_view misfit;
    for (index::Folder& folder : folders) {
      const index::Binding& its = folder.binding();
      const bool same_way_in = its.connection == wanted.connection;
      if (its.topic_id != wanted.topic_id) {
        if (!same_way_in) continue;
        note(topic, "the topic was deleted and made again");
        std::ignore = folder.remove();
      } else if (!same_way_in) {
        misfit = "it was built with other bootstrap addresses or another login";
      } else if (its.decoding == wanted.decoding) {
        fitting.push_back(std::move(folder));
      } else if (its.masked == wanted.masked && !state_.request.search.key_partition) {
        misfit = its.masked ? "it was built with other serdes or masks"
                            : "it was built with other serdes";
      }
    }
    if (fitting.empty() && !misfit.empty() && judge.has_needs_in({})) note(topic, misfit);
    return fitting;
  }

  Result<> judge_file(const index::Folder& folder, const index::FileEntry& entry,
                      PlannedPartition& part, SpanJudge& judge) {
    index::SpanFile file = SLUICE_TRY(folder.open(entry));
    SLUICE_TRY(check_schemas(part.topic->decoding, file.schemas()));
    SLUICE_TRY(judge.turn_to(file, folder.binding().fields));
    files_.push_back(entry);
    for (std::size_t number = 0; number < file.spans().size(); ++number) {
      const index::IndexedSpan& span = file.spans()[number];
      // A span's earliest time orders the partitions, and may be that of a record past the range.
      const bool is_cut = state_.plan.settings.newest && span.to > part.range.to;
      if (is_cut || !overlaps(part, {span.from, span.to})) continue;
      const Verdict verdict = SLUICE_TRY(judge.judge(file, number));
      if (verdict == Verdict::Scan) continue;
      found_.push_back({&part, files_.size() - 1, verdict == Verdict::LacksKey});
      partitions_.push_back(part.partition);
      spans_.push_back(span);
    }
    return {};
  }

  static bool overlaps(const PlannedPartition& part, OffsetSpan other) {
    return other.from < part.range.to && part.range.from < other.to;
  }

  static bool covers_most(std::span<const index::FileEntry> files, const Parts& parts) {
    Offset surplus = 0;
    for (const auto& [id, part] : parts)
      surplus -= std::max<Offset>(std::min(part->range.to, part->end) - part->range.from, 0);
    for (const index::FileEntry& file : files) {
      if (!parts.contains(file.partition)) continue;
      const OffsetSpan range = parts.at(file.partition)->range;
      surplus +=
          2 * std::max<Offset>(std::min(file.to, range.to) - std::max(file.from, range.from), 0);
    }
    return surplus > 0;
  }

  /// Whether it is a Contains search that an index would serve if it were for whole words.
  [[nodiscard]] bool could_seek_words() const {
    const filter::FilterSpec& spec = state_.request.search.filter;
    return spec.box && spec.box->mode == filter::FilterMode::Contains && !spec.word &&
           spec.box->text.size() <= filter::max_words_size && words_need().is_useful();
  }

  [[nodiscard]] index::Need words_need() const {
    const filter::FilterSpec& spec = state_.request.search.filter;
    return {std::string(spec.anywhere ? "" : index::value_field),
            {index::tokens_of_words(spec.box ? spec.box->text : "")}};
  }

  ReadState& state_;
  const index::Home& home_;
  std::vector<index::FileEntry> files_;
  /// Each of these three has an entry for each span that may be skipped.
  std::vector<Found> found_;
  std::vector<client::TopicPartition> partitions_;
  std::vector<index::IndexedSpan> spans_;
};

}  // namespace

void consult_indexes(ReadState& state, client::Source& source) {
  const ReadRequest& request = state.request;
  const ScanSettings& settings = state.plan.settings;
  // An index has committed records only, and does not count them as a window has to.
  if (!request.index || request.search.no_index || request.group || !request.picks.empty() ||
      settings.window || settings.isolation != client::Isolation::Committed)
    return;

  std::map<const PlannedTopic*, Parts> waiting;
  for (PlannedPartition& part : state.plan.parts) {
    if (!std::exchange(part.consulted, true) && !part.range.empty())
      waiting[part.topic][part.partition.partition] = &part;
  }
  IndexConsultation consultation(state);
  for (const PlannedTopic& topic : state.plan.topics) {
    if (waiting.contains(&topic)) consultation.look_up(topic, waiting[&topic]);
  }
  consultation.settle(source);
  for (PlannedPartition& part : state.plan.parts) {
    part.skips = joined(std::move(part.skips));
    part.skips_for_key = joined(std::move(part.skips_for_key));
  }
}

}  // namespace sluice::scan
