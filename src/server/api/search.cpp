#include <algorithm>
#include <set>

#include "base/core/time_range.h"
#include "base/core/units.h"
#include "server/api/guarded_read.h"
#include "server/api/one_of.h"

namespace sluice::server {
namespace {

using json::Members;

constexpr std::size_t most_topics = 1000;

const std::vector<std::string> mode_names{"contains", "regex", "jsonpath", "script"};

std::optional<std::uint64_t> count(Members& members, std::string_view name) {
  return members.integer(name, 1).transform(
      [](std::int64_t number) { return static_cast<std::uint64_t>(number); });
}

bool says_none(Members& members, std::string_view name) {
  const auto node = members.node(name);
  return node && node->text() == "none";
}

std::optional<Timestamp> time(Members& members, std::string_view name, Timestamp now,
                              const auto& parse) {
  const auto node = members.node(name);
  if (node && node->kind() == json::Kind::Number)
    return members.integer(name, std::numeric_limits<Timestamp>::min() / 2);
  return members.parsed(name, [&](const std::string& text) { return parse(text, now); });
}

void take_range(Members& members, scan::ReadRequest& request) {
  request.topics = members.texts("topics");
  if (request.topics.size() > most_topics)
    members.refuse("topics", formatted("a read names at most {}", most_topics));
  if (std::ranges::any_of(request.topics,
                          [](const std::string& name) { return name.contains('\0'); })) {
    members.refuse("topics", "a name has a NUL in it");
  }
  for (const auto id :
       members.integers("partitions", 0, std::numeric_limits<client::PartitionId>::max())) {
    request.partitions.push_back(static_cast<client::PartitionId>(id));
  }
  const Timestamp now = current_time();
  const auto start = [&](std::string_view name, scan::Start at) {
    if (request.start.index() != 0)
      members.refuse(name, "give only one of offset, from and fromGroup");
    request.start = std::move(at);
  };
  if (const auto at = members.integer("offset")) start("offset", scan::StartOffset{*at});
  if (const auto at = time(members, "from", now, parse_time)) start("from", scan::StartTime{*at});
  if (const auto group = members.text("fromGroup")) {
    if (group->empty()) members.refuse("fromGroup", "name the group");
    start("fromGroup", scan::StartGroup{*group});
  }
  request.to_time = time(members, "to", now, parse_end_time);
  request.to_offset = members.integer("toOffset");
  request.lateness = members.parsed("lateness", parse_duration);
  request.recent = count(members, "recent");
  request.newest = members.flag("newest");
  request.follow = members.flag("follow");
  request.cursor = members.parsed("cursor", scan::decode_cursor);
  for (Members& place : members.objects("pass")) {
    const auto partition =
        place.integer("partition", 0, std::numeric_limits<client::PartitionId>::max());
    const auto offset = place.integer("offset");
    if (!partition || !offset) place.refuse(partition ? "offset" : "partition", "it is required");
    request.pass.insert(
        {{place.required_text("topic"), static_cast<client::PartitionId>(partition.value_or(0))},
         offset.value_or(0)});
  }
}

void take_filter(Members& members, Search& search) {
  if (auto box = members.object("filter")) {
    const auto mode = one_of<filter::FilterMode>(*box, "mode", mode_names);
    if (!mode) box->refuse("mode", "it is required");
    search.filter.box = {mode.value_or(filter::FilterMode::Contains), box->required_text("text")};
    search.filter.anywhere = box->flag("anywhere");
  }
  search.filter.conditions = members.texts("conditions");
  search.request.key = members.text("key");
  search.request.key_partition = members.flag("keyPartition");
}

void take_limits(Members& members, Search& search) {
  scan::ReadRequest& request = search.request;
  request.limit = count(members, "limit");
  if (says_none(members, "maxScan")) {
    search.max_scan.emplace();
  } else if (const auto most = count(members, "maxScan")) {
    search.max_scan.emplace(most);
  }
  if (says_none(members, "maxTime")) {
    search.max_time.emplace();
  } else if (const auto most = members.parsed("maxTime", parse_duration)) {
    search.max_time.emplace(most);
  }
  request.max_rate = count(members, "maxRate");
  request.patience = members.parsed("brokerTimeout", parse_duration).value_or(request.patience);
  check_broker_timeout(members, request.patience);
}

}  // namespace

void check_broker_timeout(Members& members, std::chrono::milliseconds given) {
  constexpr std::chrono::minutes longest(10);
  if (given > longest)
    members.refuse("brokerTimeout", formatted("the most is {}m", longest.count()));
}

Search Search::take(Members& members) {
  Search search;
  take_range(members, search.request);
  take_filter(members, search);
  search.take_view(members);
  take_limits(members, search);
  return search;
}

void Search::take_view(Members& members) {
  key_serde = members.text("keySerde");
  value_serde = members.text("valueSerde");
  style.hide_nulls = one_of<bool>(members, "avroNulls", {"show", "hide"}).value_or(false);
  style.unions = one_of<schema::Unions>(members, "avroUnions", {"plain", "short", "full"})
                     .value_or(schema::Unions::Plain);
  isolation = one_of<client::Isolation>(members, "isolation", {"committed", "uncommitted"});
}

json::Object Search::for_trail() const {
  json::Object range;
  if (!request.partitions.empty())
    range.add("partitions", std::set(request.partitions.begin(), request.partitions.end()) |
                                std::views::take(most_topics));
  if (const auto* start = std::get_if<scan::StartOffset>(&request.start))
    range.add("offset", start->offset);
  if (const auto* start = std::get_if<scan::StartTime>(&request.start))
    range.add("from", start->time);
  std::vector<json::Object> picked;
  for (const auto& [partition, offsets] : request.picks) {
    const auto [first, last] = std::ranges::minmax(offsets);
    picked.emplace_back().add("partition", partition).add("first", first).add("last", last);
  }
  if (!picked.empty()) range.add("picked", picked);
  range.add_if("to", request.to_time).add_if("toOffset", request.to_offset);
  range.add_if("recent", request.recent).add_if("limit", request.limit);
  const std::pair<std::string_view, bool> flags[] = {
      {"fromGroup", std::holds_alternative<scan::StartGroup>(request.start)},
      {"newest", request.newest},
      {"follow", request.follow},
      {"continued", request.cursor.has_value()},
      {"uncommitted", isolation == client::Isolation::Uncommitted}};
  for (const auto& [name, given] : flags) {
    if (given) range.add(name, true);
  }
  json::Object details;
  details.add("range", range);
  details.add("filterMode", filter.box.transform([](const filter::MainFilter& box) {
    return mode_names[static_cast<std::size_t>(box.mode)];
  }));
  return details.add("conditions", filter.conditions.size()).add("byKey", request.key.has_value());
}

}  // namespace sluice::server
