#include "engine/scan/findings_json.h"

#include <charconv>

#include "engine/query/options.h"

namespace sluice::scan {
namespace {

using json::Members;

std::vector<json::Object> to_json(const OffsetCounts& counts) {
  std::vector<json::Object> items;
  for (const auto& [place, offsets] : counts) {
    items.emplace_back().add("topic", place.topic).add("partition", place.partition);
    items.back().add("offsets", offsets);
  }
  return items;
}

std::uint64_t read_count(Members& members, std::string_view name) {
  const auto given = members.integer(name);
  if (!given) members.refuse(name, "it is required");
  return static_cast<std::uint64_t>(given.value_or(0));
}

OffsetCounts read_offset_counts(Members& members, std::string_view name) {
  OffsetCounts counts;
  for (Members& item : members.objects(name)) {
    const auto partition = static_cast<client::PartitionId>(read_count(item, "partition"));
    counts[{item.required_text("topic"), partition}] =
        static_cast<Offset>(read_count(item, "offsets"));
  }
  return counts;
}

}  // namespace

void add_omissions(json::Object& object, const Findings& findings, bool explains) {
  std::vector<json::Object> passed;
  for (const auto& [first, last] : findings.passed) {
    passed.push_back(query::to_json(first));
    if (last > first.offset) passed.back().add("lastOffset", last);
  }
  std::vector<json::Object> unsearched;
  for (const Unsearched& each : findings.unsearched) {
    json::Object& item = unsearched.emplace_back().add("topic", each.topic);
    item.add("part", each.part()).add("count", each.count).add("format", name_of(each.format));
    if (explains) item.add("warning", each.warning());
  }
  object.add("lost", to_json(findings.lost)).add("heldBack", to_json(findings.held_back));
  object.add("passed", passed).add("unsearched", unsearched);

  std::vector<json::Object> failed;
  failed.reserve(findings.failed_topics.size());
  for (const auto& [topic, reason] : findings.failed_topics)
    failed.emplace_back().add("topic", topic).add("reason", reason);
  std::vector<json::Object> not_numbers;
  not_numbers.reserve(findings.not_numbers.size());
  for (const auto& [stat, count] : findings.not_numbers)
    not_numbers.emplace_back().add("stat", stat).add("count", count);
  object.add_if("groups", findings.groups);
  if (!failed.empty()) object.add("failedTopics", failed);
  if (!not_numbers.empty()) object.add("notNumbers", not_numbers);
  if (!findings.absent.empty()) object.add("absent", findings.absent);
  if (findings.keyless > 0) object.add("keyless", findings.keyless);
  if (findings.more_fields) object.add("moreFields", true);
  object.add("skipped", findings.tally.skipped);
  if (!findings.index_note.empty()) object.add("indexNote", findings.index_note);
  if (findings.word_hint) object.add("wordHint", true);
}

void add_counts(json::Object& event, const Findings& findings) {
  const ReadCounts& tally = findings.tally;
  event.add("scanned", tally.scanned).add("matched", tally.matched).add("bytes", findings.bytes());
  event.add("seconds", json::Raw{formatted("{:.3f}", findings.seconds)});
  event.add("fallbacks", tally.fallbacks).add("partial", tally.partial).add("framed", tally.framed);
  if (tally.fallbacks > 0) event.add("fallbackNote", findings.fallback_note);
  if (tally.partial > 0) event.add("partialNote", findings.partial_note);
  add_omissions(event, findings, /*explains=*/true);
}

void read_counts(Members& event, Findings& findings) {
  const auto bytes = event.integer("bytes");
  findings.masked = findings.masked || !bytes;
  findings.tally = {.scanned = read_count(event, "scanned"),
                    .matched = read_count(event, "matched"),
                    .bytes = static_cast<std::uint64_t>(bytes.value_or(0)),
                    .fallbacks = read_count(event, "fallbacks"),
                    .partial = read_count(event, "partial"),
                    .framed = read_count(event, "framed")};
  findings.seconds = read_real(event, "seconds").value_or(0);
  findings.fallback_note = event.text("fallbackNote").value_or("");
  findings.partial_note = event.text("partialNote").value_or("");
  findings.lost = read_offset_counts(event, "lost");
  findings.held_back = read_offset_counts(event, "heldBack");
  findings.passed.clear();
  for (Members& item : event.objects("passed")) {
    const RecordPlace first = query::read_place(item);
    findings.passed.push_back({first, item.integer("lastOffset").value_or(first.offset)});
  }
  findings.unsearched.clear();
  for (Members& item : event.objects("unsearched")) {
    findings.unsearched.push_back(
        {item.required_text("topic"),
         item.text("part") == "key" ? serde::Side::Key : serde::Side::Value,
         filter::format_named(item.required_text("format")).value_or(PayloadFormat::Binary),
         read_count(item, "count")});
  }
  findings.groups = event.integer("groups");
  findings.failed_topics.clear();
  for (Members& item : event.objects("failedTopics"))
    findings.failed_topics.push_back({item.required_text("topic"), item.required_text("reason")});
  findings.not_numbers.clear();
  for (Members& item : event.objects("notNumbers"))
    findings.not_numbers.push_back({item.required_text("stat"), read_count(item, "count")});
  findings.absent = event.texts("absent");
  findings.keyless = static_cast<std::uint64_t>(event.integer("keyless").value_or(0));
  findings.more_fields = event.flag("moreFields");
  findings.tally.skipped = static_cast<std::uint64_t>(event.integer("skipped").value_or(0));
  findings.index_note = event.text("indexNote").value_or("");
  findings.word_hint = event.flag("wordHint");
}

std::optional<double> read_real(Members& members, std::string_view name) {
  const auto node = members.node(name);
  if (!node) return std::nullopt;
  const std::string_view digits = node->text();
  double value = 0;
  const auto parsed =
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), value);
  if (node->kind() == json::Kind::Number && parsed.ec == std::errc()) return value;
  members.refuse(name, "expected a number");
  return std::nullopt;
}

}  // namespace sluice::scan
