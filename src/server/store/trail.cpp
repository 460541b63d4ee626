#include "server/store/trail.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/json/parser.h"
#include "server/store/database.h"

namespace sluice::store {
namespace {

/// In the order of `AuditEntry::Outcome`.
constexpr std::array<std::string_view, 4> outcome_names{"started", "done", "refused", "failed"};

constexpr std::string_view select_last_id = "SELECT max(id) FROM audit";

// NOLINTNEXTLINE(cppcoreguidelines-use-enum-class): they are column numbers.
enum Column {
  Id,
  Time,
  User,
  Via,
  Address,
  Action,
  Outcome,
  Reason,
  Cluster,
  Topics,
  Began,
  Details
};

// The console opens a topic before it reads, so that is where one of its reads is refused.
constexpr std::string_view select_entries = R"sql(
SELECT id, time, user, via, address, action, outcome, reason, cluster, topics, began, details
FROM audit
WHERE id > ?1 AND id < ?2
  AND (?3 IS NULL OR user = ?3)
  AND (?4 IS NULL OR action = ?4
    OR (?4 = 'read' AND action IN ('print', 'export', 'record.show', 'replay'))
    OR (?4 = 'read' AND action IN ('mcp.search', 'mcp.summarise', 'mcp.fields'))
    OR (?4 = 'read' AND action = 'topic.show' AND outcome = 'refused')
    OR (?4 = 'produce' AND action IN ('upload', 'replay')))
  AND (?5 IS NULL OR outcome = ?5)
  AND (?6 IS NULL OR cluster = ?6)
  AND (?7 IS NULL OR time >= ?7)
  AND (?8 IS NULL OR time <= ?8)
  AND (?9 IS NULL OR EXISTS (SELECT 1 FROM json_each(topics) WHERE value = ?9))
ORDER BY id )sql";

SqlValue or_null(const std::string& text) {
  return text.empty() ? SqlValue(std::nullopt) : SqlValue(text);
}

std::string json_of(const Row& row, const std::vector<std::string>& topics) {
  std::string time;
  append_utc_time(time, row.integer(Time));
  return json::Object()
      .add("id", row.integer(Id))
      .add("time", time)
      .add("user", row.maybe_text(User))
      .add("via", row.maybe_text(Via))
      .add("address", row.maybe_text(Address))
      .add("action", row.text(Action))
      .add("outcome", row.text(Outcome))
      .add_if("reason", row.maybe_text(Reason))
      .add_if("cluster", row.maybe_text(Cluster))
      .add("topics", topics)
      .add_if("began", row.maybe_integer(Began))
      .add("details", json::Raw{row.text(Details)})
      .text();
}

std::vector<std::string> topics_of(const Row& row, json::Parser& parser) {
  const std::string text = row.text(Topics);
  std::vector<std::string> topics;
  if (const auto list = parser.parse(text).value_or(std::nullopt)) {
    for (const json::Node topic : list->children()) topics.emplace_back(topic.text());
  }
  return topics;
}

Result<TrailPage> read_page(SqlConnection& db, const TrailQuery& query) {
  TrailPage page;
  const bool backwards = query.order == TrailQuery::Order::NewestFirst;
  const auto first = SLUICE_TRY(db.number("SELECT min(id) FROM audit"));
  const auto last = SLUICE_TRY(db.number(select_last_id));
  std::int64_t after = std::max(query.after, first - 1);
  std::int64_t before = std::min(query.before, last + 1);
  if (after >= before) return page;
  if (before - after - 1 > query.scan_limit) {
    if (backwards) {
      page.next = before - query.scan_limit;
      after = *page.next - 1;
    } else {
      page.next = after + query.scan_limit;
      before = *page.next + 1;
    }
  }

  json::Parser parser;
  std::size_t size = 0;
  const auto take = [&](const Row& row) {
    std::vector<std::string> topics = topics_of(row, parser);
    if (query.admits && !query.admits(row.text(Cluster), topics)) return true;
    if (query.topic && !std::ranges::contains(topics, *query.topic)) return true;
    if (!page.entries.empty() && (page.entries.size() >= query.limit || size >= query.text_limit)) {
      page.next = page.entries.back().id;
      return false;
    }
    size += page.entries.emplace_back(row.integer(Id), json_of(row, topics)).json.size();
    return true;
  };
  SLUICE_TRY(db.each(formatted("{}{}", select_entries, backwards ? "DESC" : "ASC"),
                     {after, before, query.user, query.action, query.outcome, query.cluster,
                      query.from, query.to, query.topic},
                     take));
  return page;
}

}  // namespace

Result<std::int64_t> add_entry(SqlConnection& db, const access::AuditEntry& entry) {
  std::string topics = "[";
  for (const std::string& topic : entry.topics) {
    if (topics.size() > 1) topics += ',';
    json::append_string(topics, topic);
  }
  topics += ']';
  return db.insert(
      "INSERT INTO audit (time, user, via, address, action, outcome, reason, cluster, topics, "
      "began, details) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {current_time(), or_null(entry.user), or_null(entry.via), or_null(entry.address),
       entry.action, outcome_names.at(static_cast<std::size_t>(std::to_underlying(entry.outcome))),
       or_null(entry.reason), or_null(entry.cluster), topics, entry.began, entry.details.text()});
}

Result<std::string> parse_outcome(std::string_view word) {
  if (std::ranges::contains(outcome_names, word)) return std::string(word);
  return fail(Fault::Invalid, "expected started, done, refused or failed");
}

Result<TrailPage> read_trail(Store& store, const TrailQuery& query) {
  return store.database().read([&](SqlConnection& db) { return read_page(db, query); });
}

Result<std::int64_t> last_entry_id(Store& store) {
  return store.database().read([](SqlConnection& db) { return db.number(select_last_id); });
}

Result<std::int64_t> copied_up_to(Store& store, const std::string& cluster,
                                  const std::string& topic) {
  return store.database().read([&](SqlConnection& db) {
    return db.number("SELECT last_id FROM audit_copies WHERE cluster = ? AND topic = ?",
                     {cluster, topic});
  });
}

Result<> set_copied_up_to(Store& store, const std::string& cluster, const std::string& topic,
                          std::int64_t id) {
  return store.database().write([&](SqlConnection& db) -> Result<> {
    SLUICE_TRY(db.run("REPLACE INTO audit_copies (cluster, topic, last_id) VALUES (?, ?, ?)",
                      {cluster, topic, id}));
    return {};
  });
}

}  // namespace sluice::store
