#include "server/store/searches.h"

#include <algorithm>

#include "server/store/database.h"

namespace sluice::store {
namespace {

/// Takes away the owner's search.
Result<> take_out(SqlConnection& connection, const std::string& owner, std::int64_t id) {
  if (SLUICE_TRY(connection.run("DELETE FROM searches WHERE id = ? AND owner = ?", {id, owner})) ==
      0)
    return fail(Fault::NotFound, "you have no saved search with that id");
  return {};
}

Result<std::int64_t> put_in(SqlConnection& connection, const std::string& owner,
                            const SavedSearch& search) {
  if (SLUICE_TRY(connection.number("SELECT 1 FROM searches WHERE owner = ? AND name = ?",
                                   {owner, search.name})) != 0) {
    return fail(Fault::Invalid, "you already have a saved search with that name");
  }
  if (SLUICE_TRY(connection.number("SELECT count(*) FROM searches WHERE owner = ?", {owner})) >=
      max_searches_per_owner) {
    return fail(Fault::Limit, "you have {} saved searches, which is the most; delete one first",
                max_searches_per_owner);
  }
  return connection.insert(
      "INSERT INTO searches (id, owner, name, cluster, updated, search, view) "
      "VALUES (?, ?, ?, ?, ?, ?, ?)",
      {search.id, owner, search.name, search.cluster, search.updated, search.search, search.view});
}

}  // namespace

Result<std::vector<SavedSearch>> list_searches(Store& store, const std::string& owner) {
  return store.database().read([&](SqlConnection& connection) {
    return connection.all(
        "SELECT id, name, cluster, updated, search, view FROM searches WHERE owner = ? ORDER BY "
        "name",
        {owner}, [](const Row& row) {
          return SavedSearch{.id = row.integer(0),
                             .name = row.text(1),
                             .cluster = row.text(2),
                             .updated = row.integer(3),
                             .search = row.text(4),
                             .view = row.maybe_text(5)};
        });
  });
}

Result<SavedSearch> save_search(Store& store, const std::string& owner, SavedSearch search,
                                access::AuditEntry entry) {
  search.updated = current_time();
  return store.database().change(entry, [&](SqlConnection& connection) -> Result<SavedSearch> {
    if (search.id) {
      const Timestamp stored =
          SLUICE_TRY(connection.number("SELECT updated FROM searches WHERE id = ?", {search.id}));
      SLUICE_TRY(take_out(connection, owner, *search.id));
      if (search.if_updated.value_or(stored) != stored)
        return fail(Fault::Denied, "the search was changed meanwhile");
      // No two versions have the same time, whatever the clock does.
      search.updated = std::max(search.updated, stored + 1);
    }
    search.id = SLUICE_TRY(put_in(connection, owner, search));
    entry.details.add("search", search.id);
    return std::move(search);
  });
}

Result<> delete_search(Store& store, const std::string& owner, std::int64_t id,
                       access::AuditEntry entry) {
  entry.details.add("search", id);
  return store.database().change(
      entry, [&](SqlConnection& connection) { return take_out(connection, owner, id); });
}

}  // namespace sluice::store
