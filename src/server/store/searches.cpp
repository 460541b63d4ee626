#include "server/store/searches.h"

#include <algorithm>

#include "server/store/database.h"

namespace sluice::store {
namespace {

Result<> delete_row(SqlConnection& db, const std::string& owner, std::int64_t id) {
  if (SLUICE_TRY(db.run("DELETE FROM searches WHERE id = ? AND owner = ?", {id, owner})) == 0)
    return fail(Fault::NotFound, "you have no saved search with that id");
  return {};
}

Result<std::int64_t> insert_row(SqlConnection& db, const std::string& owner,
                                const SavedSearch& search) {
  if (SLUICE_TRY(db.number("SELECT 1 FROM searches WHERE owner = ? AND name = ?",
                           {owner, search.name})) != 0) {
    return fail(Fault::Invalid, "you already have a saved search with that name");
  }
  if (SLUICE_TRY(db.number("SELECT count(*) FROM searches WHERE owner = ?", {owner})) >=
      max_searches_per_owner) {
    return fail(Fault::Limit, "you have {} saved searches, which is the most; delete one first",
                max_searches_per_owner);
  }
  return db.insert(
      "INSERT INTO searches (id, owner, name, cluster, updated, search, view) "
      "VALUES (?, ?, ?, ?, ?, ?, ?)",
      {search.id, owner, search.name, search.cluster, search.updated, search.search, search.view});
}

}  // namespace

Result<std::vector<SavedSearch>> list_searches(Store& store, const std::string& owner) {
  return store.database().read([&](SqlConnection& db) {
    return db.all(
        "SELECT id, name, cluster, updated, search, view FROM searches "
        "WHERE owner = ? ORDER BY name",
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
  return store.database().change(entry, [&](SqlConnection& db) -> Result<SavedSearch> {
    if (search.id) {
      const Timestamp stored =
          SLUICE_TRY(db.number("SELECT updated FROM searches WHERE id = ?", {search.id}));
      SLUICE_TRY(delete_row(db, owner, *search.id));
      if (search.if_updated.value_or(stored) != stored)
        return fail(Fault::Denied, "the search was changed meanwhile");
      // No two versions have the same time, whatever the clock does.
      search.updated = std::max(search.updated, stored + 1);
    }
    search.id = SLUICE_TRY(insert_row(db, owner, search));
    entry.details.add("search", search.id);
    return std::move(search);
  });
}

Result<> delete_search(Store& store, const std::string& owner, std::int64_t id,
                       access::AuditEntry entry) {
  entry.details.add("search", id);
  return store.database().change(entry,
                                 [&](SqlConnection& db) { return delete_row(db, owner, id); });
}

}  // namespace sluice::store
