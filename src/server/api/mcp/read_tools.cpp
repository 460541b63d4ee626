#include <algorithm>
#include <limits>

#include "engine/filter/target.h"
#include "engine/query/options.h"
#include "engine/scan/findings_json.h"
#include "server/api/mcp/message.h"
#include "server/api/mcp/page_output.h"
#include "server/api/mcp/tools.h"

namespace sluice::server {
namespace {

/// Many clients give up on a call after a minute.
constexpr std::chrono::milliseconds usual_tool_time = std::chrono::seconds(30);
constexpr std::int64_t usual_tool_preview = 1000;
constexpr std::int64_t most_previewed = 256 * kib;
constexpr std::uint64_t usual_sample = 1000;

query::Search take_tool_search(const ToolCall& tool) {
  query::Search search = take_search(tool.arguments, tool.names);
  auto& [given, most] = search.max_time;
  if (!given) {
    const auto usual = tool.call.setup().settings.limits.usual.max_time;
    most = std::min(usual.value_or(usual_tool_time), usual_tool_time);
  } else if (!most || *most > longest_tool_time) {
    tool.arguments.refuse("maxTime", formatted("the most is {}m", longest_tool_time.count()));
  }
  given = true;
  return search;
}

/// What a read's answer lacks, in words.
std::vector<std::string> notes_on(const ReadEnding& ending) {
  const scan::Summary& summary = ending.summary;
  std::vector<std::string> notes;
  if (summary.stop == scan::Stop::ScanCeiling || summary.stop == scan::Stop::TimeCeiling) {
    notes.push_back(formatted(
        "It stopped at the {}, so this covers only a part of the range. Narrow the range{}.",
        name_of(summary.stop),
        summary.stop == scan::Stop::TimeCeiling ? ", or raise maxTime" : ""));
  }
  if (!ending.thorough || !summary.passed.empty()) {
    notes.emplace_back(
        "Some records could not be searched. See failedTopics, unsearched, lost, passed, partial "
        "and framed.");
  }
  if (!summary.not_numbers.empty())
    notes.emplace_back("Some values were not numbers, and were left out. See notNumbers.");
  if (!summary.absent.empty())
    notes.emplace_back("No match has the targets in absent. The fields tool lists the paths.");
  if (summary.failed_at)
    notes.emplace_back("It failed at a record. To go past, put failedAt in pass.");
  if (summary.more_fields)
    notes.emplace_back(
        "The records have more paths than a list holds, and some counts may be too low.");
  return notes;
}

/// A read that fills one page.
struct PagedRead {
  /// What the answer calls its items.
  std::string_view items;
  std::size_t preview = usual_tool_preview;
  /// The next page comes by the read's cursor, and not by skipping.
  bool by_cursor = false;
  /// The tool chose `recent` itself.
  bool samples = false;
};

Result<ToolAnswer> read_page(const ToolCall& tool, const query::Search& search, AnswerPage& page,
                             const PagedRead& how) {
  SLUICE_TRY(tool.call.check(tool.arguments));
  PageOutput out(page, search, how.preview);
  const ReadEnding ending = SLUICE_TRY(guarded_read(tool.call, tool.cluster, search, {}, out));
  const scan::Summary& summary = ending.summary;

  std::vector<std::string> notes = notes_on(ending);
  const bool is_sample = how.samples && summary.tally.scanned >= usual_sample;
  if (is_sample) {
    notes.push_back(formatted(
        "This is of the newest {} records. For more, give recent, from or offset.", usual_sample));
  }
  auto next = page.next();
  if (how.by_cursor && summary.cursor)
    next = json::Object().add("cursor", query::encode_cursor(*summary.cursor));
  const bool whole = ending.complete() && !summary.more_fields && !is_sample;
  json::Object answer = answer_head(whole, std::move(notes), next);
  answer.add_if("error", ending.problem.transform(&Problem::json));
  if (summary.failed_at) answer.add("failedAt", query::to_json(*summary.failed_at));
  answer.add(how.items, json::Raw{page.items()}).add("masks", out.masks());
  json::Object read;
  add_counts(read.add("stop", name_of(summary.stop)), summary);
  return ToolAnswer{answer.add("read", read), ending.problem.has_value()};
}

bool is_time_target(const std::string& text) {
  const auto target = filter::Target::parse(text);
  return target && target->part == filter::Target::Part::Time;
}

}  // namespace

Result<ToolAnswer> search_tool(const ToolCall& tool) {
  query::Search search = take_tool_search(tool);
  // A cursor passes every record that was read, so the page has to take them all.
  AnswerPage page(tool.arguments, 10, std::numeric_limits<std::size_t>::max());
  const auto preview = static_cast<std::size_t>(
      tool.arguments.integer("preview", 64, most_previewed).value_or(usual_tool_preview));
  if (preview * page.size() > std::size_t{most_previewed})
    tool.arguments.refuse("preview", formatted("times pageSize, the most is {}", most_previewed));
  if (page.skip() > 0 && !search.sort)
    tool.arguments.refuse("skip", "a search goes on by its cursor, unless it has sort");
  search.limit = search.sort ? page.wanted() : page.size();
  return read_page(tool, search, page,
                   {.items = "records", .preview = preview, .by_cursor = !search.sort});
}

Result<ToolAnswer> summarise_tool(const ToolCall& tool) {
  query::Search search = take_tool_search(tool);
  AnswerPage page(tool.arguments, 20);
  if (!search.groups()) tool.arguments.refuse("by", "give by, stats or both");
  // The largest groups come first, so the rest need not be written. Time buckets do not.
  if (std::ranges::none_of(search.by, is_time_target))
    search.top = std::min(search.top.value_or(page.wanted()), page.wanted());
  return read_page(tool, search, page, {.items = "groups"});
}

Result<ToolAnswer> fields_tool(const ToolCall& tool) {
  query::Search search = take_tool_search(tool);
  AnswerPage page(tool.arguments, 50);
  search.fields = true;
  const bool samples = !search.has_start() && !search.recent;
  if (samples) search.recent = usual_sample;
  return read_page(tool, search, page, {.items = "fields", .preview = 200, .samples = samples});
}

}  // namespace sluice::server
