#include "server/api/search.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "engine/query/options.h"

namespace sluice::server {
namespace {

constexpr std::size_t most_topics = 1000;

}  // namespace

query::Search take_search(json::Members& members, std::span<const std::string_view> only) {
  query::Search search = query::read_search(members, only);
  if (search.topics.size() > most_topics)
    members.refuse("topics", formatted("a read names at most {}", most_topics));
  if (std::ranges::any_of(search.topics, [](const auto& name) { return name.contains('\0'); }))
    members.refuse("topics", "a name has a NUL in it");
  check_broker_timeout(members, search.patience());
  return search;
}

void check_broker_timeout(json::Members& members, std::chrono::milliseconds given) {
  constexpr std::chrono::minutes longest(10);
  if (given > longest)
    members.refuse("brokerTimeout", formatted("the most is {}m", longest.count()));
}

json::Object audit_details(const query::Search& search, const scan::Picks& picks) {
  json::Object range;
  if (const std::set ids(search.partitions.begin(), search.partitions.end()); !ids.empty())
    range.add("partitions", ids | std::views::take(most_topics));
  range.add_if("offset", search.offset).add_if("from", search.from);
  std::vector<json::Object> picked;
  for (const auto& [partition, offsets] : picks) {
    const auto [first, last] = std::ranges::minmax(offsets);
    picked.emplace_back().add("partition", partition).add("first", first).add("last", last);
  }
  if (!picked.empty()) range.add("picked", picked);
  range.add_if("to", search.to).add_if("toOffset", search.to_offset);
  range.add_if("recent", search.recent).add_if("limit", search.limit);
  const std::pair<std::string_view, bool> flags[] = {
      {"fromGroup", search.from_group.has_value()},
      {"newest", search.newest},
      {"follow", search.follow},
      {"latest", search.latest},
      {"sorted", search.sort.has_value()},
      {"continued", search.cursor.has_value()},
      {"uncommitted", search.isolation == client::Isolation::Uncommitted}};
  for (const auto& [name, given] : flags) {
    if (given) range.add(name, true);
  }
  const auto mode = [](const filter::MainFilter& main) { return query::name_of(main.mode); };
  json::Object details;
  details.add("range", range).add("filterMode", search.filter.box.transform(mode));
  details.add("conditions", search.filter.conditions.size()).add("byKey", search.key.has_value());
  if (search.groups()) {
    details.add("summary", "groups").add("by", search.by.size()).add("stats", search.stats.size());
  } else if (search.fields) {
    details.add("summary", "fields");
  }
  return details;
}

}  // namespace sluice::server
