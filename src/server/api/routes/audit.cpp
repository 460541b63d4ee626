#include <limits>

#include "base/core/strings.h"
#include "base/core/time_range.h"
#include "server/api/route.h"
#include "server/store/trail.h"

namespace sluice::server {
namespace {

using access::Permission;

constexpr std::int64_t usual_page = 100;
constexpr std::int64_t largest_page = 1000;

std::optional<std::int64_t> take_number(json::Members& members, std::string_view name,
                                        std::int64_t most) {
  return members.parsed(name, [&](const std::string& text) -> Result<std::int64_t> {
    const auto number = parse_integer<std::int64_t>(text);
    if (number && *number >= 1 && *number <= most) return *number;
    return fail(Fault::Invalid, "expected a whole number from 1 to {}", most);
  });
}

Result<store::TrailQuery> take_query(ApiCall& call) {
  constexpr auto any_id = std::numeric_limits<std::int64_t>::max();
  const Timestamp now = current_time();
  const auto start = [now](const std::string& text) { return parse_start_time(text, now); };
  const auto end = [now](const std::string& text) { return parse_end_time(text, now); };
  auto members = SLUICE_TRY(call.query());
  store::TrailQuery query{.order = store::TrailQuery::Order::NewestFirst,
                          .before = take_number(members, "before", any_id).value_or(any_id),
                          .user = members.text("user"),
                          .action = members.text("action"),
                          .outcome = members.parsed("outcome", store::parse_outcome),
                          .cluster = members.text("cluster"),
                          .topic = members.text("topic"),
                          .from = members.parsed("from", start),
                          .to = members.parsed("to", end),
                          .limit = static_cast<std::size_t>(
                              take_number(members, "limit", largest_page).value_or(usual_page))};
  if (const auto range = check_time_range(query.from, query.to); !range)
    members.refuse("from", range.error().message);
  SLUICE_TRY(call.check(members));
  return query;
}

/// Whether the caller's grants cover any part of an entry. It removes the topics that they do not.
bool covers(const ApiCall& call, const std::string& cluster, std::vector<std::string>& topics) {
  if (cluster.empty()) return false;
  // A cluster that has left the configuration is in no environment.
  const ServedCluster* const known = call.setup().find(cluster);
  const access::ClusterScope place =
      known != nullptr ? known->place : access::ClusterScope{.cluster = cluster};
  const auto allowed = [&](const std::string& topic) {
    return call.rights().allows(Permission::AuditRead, place, topic);
  };
  // An entry with no topics is about the whole cluster. Only a grant on every topic admits "".
  if (topics.empty()) return allowed("");
  std::erase_if(topics, std::not_fn(allowed));
  return !topics.empty();
}

Result<> list_entries(ApiCall& call) {
  if (!call.rights().allows_somewhere(Permission::AuditRead)) {
    call.entry().details.add("needs", name_of(Permission::AuditRead));
    return fail(Fault::Denied, "you do not have audit.read");
  }
  auto query = SLUICE_TRY(take_query(call));
  if (!call.rights().allows_everywhere(Permission::AuditRead)) {
    query.admits = [&](const auto& cluster, auto& topics) { return covers(call, cluster, topics); };
  }
  const auto page = SLUICE_TRY(store::read_trail(call.store(), query));
  call.entry().details.add("entries", page.entries.size());
  SLUICE_TRY(call.record_end());

  std::vector<json::Raw> entries;
  entries.reserve(page.entries.size());
  for (const auto& entry : page.entries) entries.push_back({entry.json});
  return call.reply(json::Object().add("entries", entries).add("next", page.next));
}

}  // namespace

std::vector<Route> audit_routes() { return {{"GET", "/audit", "audit.list", list_entries}}; }

}  // namespace sluice::server
