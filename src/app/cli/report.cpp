#include "app/cli/report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <system_error>
#include <utility>

#include "app/cli/command.h"
#include "base/core/strings.h"
#include "base/core/units.h"
#include "engine/query/options.h"
#include "engine/scan/findings_json.h"

namespace sluice::cli {
namespace {

using scan::Stop;

constexpr std::size_t most_listed = 16;

// The longest cursors that a closing line holds. A program would rather have the cursor itself.
constexpr std::size_t longest_in_text = 400;
constexpr std::size_t longest_in_json = 16 * kib;

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return formatted("{} {}", format_count(count), count == 1 ? one : many);
}

/// "orders partition 0: 3 offsets, orders partition 2: 1 offset".
std::string list(const scan::OffsetCounts& counts) {
  std::vector<std::string> items;
  for (const auto& [partition, offsets] : counts) {
    if (items.size() == most_listed) {
      items.push_back(formatted("and {} more that --stats lists", counts.size() - most_listed));
      break;
    }
    items.push_back(formatted("{} partition {}: {}", partition.topic, partition.partition,
                              counted(static_cast<std::uint64_t>(offsets), "offset", "offsets")));
  }
  return join(items, ", ");
}

/// A record's place, as --pass takes it.
std::string spelled(const scan::RecordPlace& place) {
  return formatted("{}:{}:{}", place.partition.topic, place.partition.partition, place.offset);
}

/// "orders partition 0 offset 7, orders partition 2 offsets 10 to 19".
std::string list(const std::vector<scan::Passed>& passed) {
  std::vector<std::string> items;
  items.reserve(passed.size());
  for (const auto& [first, last] : passed) {
    items.push_back(
        formatted("{} partition {} {}", first.partition.topic, first.partition.partition,
                  last > first.offset ? formatted("offsets {} to {}", first.offset, last)
                                      : formatted("offset {}", last)));
  }
  return join(items, ", ");
}

/// The value to suggest for --cursor: the cursor's text, or `@FILE` when the text is longer than
/// `longest`. The file is new, in the temporary folder, and only the user can read it. If it cannot
/// be written, the result is the text.
std::string cursor_argument(const query::Cursor& cursor, std::size_t longest) {
  std::string text = query::encode_cursor(cursor);
  if (text.size() <= longest) return text;
  std::error_code no_folder;
  std::string path = std::filesystem::temp_directory_path(no_folder) / "sluice-cursor-XXXXXX";
  const int file = no_folder ? -1 : mkstemp(path.data());
  if (file < 0) return text;
  const std::string line = text + '\n';
  const bool written = std::cmp_equal(write(file, line.data(), line.size()), line.size());
  if (close(file) == 0 && written) return '@' + path;
  unlink(path.c_str());
  return text;
}

}  // namespace

bool Report::filtered() const { return !request_.filter.empty() || (remote_ && remote_->scripted); }

bool Report::at_ceiling() const {
  return summary_.stop == Stop::ScanCeiling || summary_.stop == Stop::TimeCeiling;
}

bool Report::sampled() const {
  const query::Search& search = request_.search;
  const bool window_full = search.recent && summary_.tally.scanned >= *search.recent;
  return search.fields &&
         (summary_.stop == Stop::Limit || (summary_.stop == Stop::End && window_full));
}

std::string Report::sample() const {
  const query::Search& search = request_.search;
  const bool by_limit = summary_.stop == Stop::Limit;
  const std::uint64_t size = by_limit ? summary_.tally.matched : summary_.tally.scanned;
  const std::string_view newest_or_first = search.goes_backwards() ? "newest" : "first";
  return formatted("a sample of the {} {}; --all describes the whole range",
                   search.cursor ? "next" : newest_or_first,
                   by_limit && (filtered() || search.key) ? counted(size, "match", "matches")
                                                          : counted(size, "record", "records"));
}

int Report::status(int signal) const {
  if (!summary_.failed_topics.empty() && summary_.stop != Stop::Cancelled) return status_failed;
  switch (summary_.stop) {
    case Stop::Error:
      return status_failed;
    case Stop::ScanCeiling:
    case Stop::TimeCeiling:
      return status_ceiling;
    case Stop::Cancelled:
      // A signal is how following ends. Any other read that it cuts short is not done.
      return signal == 0 || request_.search.follow ? status_done : 128 + signal;
    case Stop::End:
    case Stop::Limit:
    case Stop::Lateness:
      break;
  }
  if (summary_.tally.matched > 0 || (!filtered() && !request_.search.key)) return status_done;
  // "No match" would be a claim about records that were never properly searched.
  const bool thorough =
      summary_.thorough(filtered() || request_.looks_inside(), request_.search.key.has_value());
  return thorough && summary_.passed.empty() ? status_no_match : status_failed;
}

std::string Report::reason() const {
  if (sampled()) return sample();
  switch (summary_.stop) {
    case Stop::End:
      return summary_.failed_topics.empty() ? "reached the end" : "the search was not whole";
    case Stop::Limit:
      return "stopped at the limit";
    case Stop::Lateness:
      return "stopped at records past the lateness, before the end";
    case Stop::ScanCeiling:
      return formatted("stopped at the {}-record scan ceiling, before the end",
                       format_count(summary_.tally.scanned));
    case Stop::TimeCeiling:
      return "ran out of time before the end";
    case Stop::Cancelled:
      return "cancelled";
    case Stop::Error:
      return summary_.error->message;
  }
  std::unreachable();
}

std::string Report::way_past_ceiling() const {
  const bool of_scan = summary_.stop == Stop::ScanCeiling;
  const std::string_view flag = of_scan ? "--max-scan" : "--max-time";
  if (remote_ && (of_scan ? remote_->scan_capped : remote_->time_capped))
    return formatted("the server allows no higher {}", flag);
  return formatted("a higher {0}, or {0} none, goes further", flag);
}

std::string Report::way_into(const scan::Unsearched& unsearched) const {
  switch (unsearched.format) {
    case scan::PayloadFormat::Text:
    case scan::PayloadFormat::BrokenJson:
      return unsearched.side == serde::Side::Key ? " (--where 'key contains TEXT' searches text)"
                                                 : " (--contains and --regex search text)";
    case scan::PayloadFormat::Framed:
      return formatted(" (decoding takes {})",
                       remote_ ? "a registry in the server's configuration" : "--registry URL");
    case scan::PayloadFormat::Binary:
      return formatted(" (choose a serde, as with --{}-serde)", unsearched.part());
    default:
      return "";
  }
}

std::vector<std::string> Report::answer_warnings() const {
  const query::Search& search = request_.search;
  std::vector<std::string> warnings;
  for (const auto& [topic, why] : summary_.failed_topics | std::views::take(most_listed))
    warnings.push_back(formatted("could not read {} ({})", topic, why));
  if (summary_.failed_topics.size() > most_listed) {
    warnings.push_back(formatted("--stats lists {} more topics that could not be read",
                                 summary_.failed_topics.size() - most_listed));
  }
  if (at_ceiling() && search.latest && !summary_.cursor && summary_.tally.matched == 0) {
    warnings.emplace_back("--latest gives no record before it has seen the whole range");
  } else if (at_ceiling() && (search.summarises() || search.sort)) {
    warnings.push_back(formatted("the {} is partial", search.sort ? "timeline" : "summary"));
  }
  for (const auto& [stat, count] : summary_.not_numbers) {
    warnings.push_back(
        formatted("{} left out {}", stat,
                  counted(count, "value that is not a number", "values that are not numbers")));
  }
  if (!summary_.absent.empty()) {
    warnings.push_back(formatted("no match has {} (sluice fields lists the paths)",
                                 join(summary_.absent, " or ")));
  }
  if (summary_.stop == Stop::End && summary_.tally.matched == 0 &&
      summary_.tally.scanned + summary_.tally.skipped > 0) {
    if (search.latest) warnings.emplace_back("--latest leaves out keys that were deleted");
    const auto& box = search.filter.box;
    if (search.sort && box && box->mode == filter::FilterMode::Contains && !search.filter.anywhere)
      warnings.emplace_back("--anywhere searches keys and headers too");
  }
  if (summary_.keyless > 0) {
    warnings.push_back(formatted("--latest left out {} with no key",
                                 counted(summary_.keyless, "record", "records")));
  }
  if (summary_.more_fields)
    warnings.emplace_back(
        "the records have more fields than are listed, and some counts may be too low");
  if (!blank_targets_.empty() && summary_.tally.matched > 0 && !summary_.error) {
    warnings.push_back(
        formatted("no record that was printed has {} (sluice fields lists the paths)",
                  join(blank_targets_, " or ")));
  }
  return warnings;
}

std::vector<std::string> Report::warnings() const {
  const scan::ReadCounts& tally = summary_.tally;
  std::vector<std::string> warnings = answer_warnings();
  if (!summary_.lost.empty()) {
    warnings.push_back(formatted("records were lost to retention before they were read ({})",
                                 list(summary_.lost)));
  }
  if (!summary_.passed.empty())
    warnings.push_back(formatted("passed what could not be read ({})", list(summary_.passed)));
  if (!summary_.held_back.empty()) {
    warnings.push_back(formatted(
        "an open transaction holds back later offsets ({}), which --isolation uncommitted reads",
        list(summary_.held_back)));
  }
  if (tally.fallbacks > 0) {
    warnings.push_back(formatted("{} did not fit the serde and fell back to text ({})",
                                 counted(tally.fallbacks, "key or value", "keys or values"),
                                 summary_.fallback_note));
  }
  if (tally.partial > 0) {
    warnings.push_back(formatted("{} {}not decoded exactly ({})",
                                 counted(tally.partial, "key or value was", "keys or values were"),
                                 summary_.masked ? "withheld or " : "", summary_.partial_note));
  }
  for (const auto& each : summary_.unsearched | std::views::take(most_listed))
    warnings.push_back(each.warning() + way_into(each));
  if (summary_.unsearched.size() > most_listed) {
    warnings.push_back(formatted("--stats lists {} more such topics and formats",
                                 summary_.unsearched.size() - most_listed));
  }
  if (tally.framed > 0 && !std::ranges::contains(summary_.unsearched, scan::PayloadFormat::Framed,
                                                 &scan::Unsearched::format)) {
    warnings.push_back(formatted("{} Schema Registry framing and read as text{}",
                                 counted(tally.framed, "value was in", "values were in"),
                                 way_into({.format = scan::PayloadFormat::Framed})));
  }
  if (summary_.masked && filtered() && tally.matched == 0 && !summary_.error)
    warnings.emplace_back("a search does not see what masks hide");
  const bool missed_key = request_.search.key && tally.matched == 0;
  if (request_.search.recent && (filtered() || missed_key) && summary_.stop == Stop::End &&
      !sampled() && tally.scanned >= *request_.search.recent) {
    warnings.push_back(
        formatted("--recent only looks back {}: use --newest to search the whole topic",
                  counted(*request_.search.recent, "record", "records")));
  }
  if (request_.search.key_partition && tally.matched > 0)
    warnings.emplace_back("--key-partition leaves out other partitions once it finds the key");
  if (!summary_.index_note.empty()) warnings.push_back(summary_.index_note);
  if (summary_.failed_at)
    warnings.push_back("to go past the failure, add --pass " + spelled(*summary_.failed_at));
  return warnings;
}

std::string Report::counts() const {
  const query::Search& search = request_.search;
  const scan::ReadCounts& tally = summary_.tally;
  std::string line = counted(tally.scanned, "record", "records");
  if (filtered() || search.key) {
    line = counted(tally.matched, "match", "matches") + " in " + line;
  } else if (search.latest) {
    line = counted(tally.matched, "key", "keys") + " in " + line;
  }
  if (summary_.groups && !search.by.empty()) {
    line = counted(*summary_.groups, "group", "groups") + " from " + line;
    if (search.top && *search.top < *summary_.groups)
      line = formatted("the top {} of {}", format_count(*search.top), line);
  }
  return formatted("{} ({}, {:.2f} s)", line, summary_.masked ? "masked" : format_size(tally.bytes),
                   summary_.seconds);
}

std::string Report::text() const {
  std::vector<std::string> parts = warnings();
  parts.insert(parts.begin(), summary_.error ? reason() + "; stopped after " + counts()
                                             : counts() + ", " + reason());
  if (const std::uint64_t skipped = summary_.tally.skipped; skipped > 0)
    parts.insert(parts.begin() + 1, "the index skipped " + counted(skipped, "offset", "offsets"));
  if (summary_.word_hint) parts.emplace_back("-w, for whole words, would use the index");
  if (at_ceiling()) parts.push_back(way_past_ceiling());
  if (summary_.cursor && !sampled()) {
    parts.push_back(formatted("{} with --cursor {}",
                              request_.search.summarises() ? "summarise the rest" : "continue",
                              cursor_argument(*summary_.cursor, longest_in_text)));
  }
  return join(parts, "; ");
}

std::string Report::json() const {
  const scan::ReadCounts& tally = summary_.tally;
  const auto argument = [](const auto& cursor) { return cursor_argument(cursor, longest_in_json); };
  json::Object stats;
  stats.add("scanned", tally.scanned).add("matched", tally.matched).add("bytes", summary_.bytes());
  stats.add("seconds", json::Raw{formatted("{:.3f}", summary_.seconds)});
  stats.add("stop", name_of(summary_.stop)).add("cursor", summary_.cursor.transform(argument));
  stats.add("fetcher", summary_.fetcher.empty() ? std::nullopt : std::optional(summary_.fetcher));
  stats.add("fallbacks", tally.fallbacks).add("partial", tally.partial);
  add_omissions(stats, summary_, /*explains=*/false);
  if (request_.search.fields) stats.add("sample", sampled());
  stats.add("warnings", warnings());
  if (summary_.error) stats.add("error", summary_.error->message);
  if (summary_.failed_at) stats.add("failedAt", query::to_json(*summary_.failed_at));
  return stats.text();
}

}  // namespace sluice::cli
