#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "access/audit_entry.h"
#include "base/core/timestamp.h"
#include "server/store/store.h"
#include "sluice/result.h"

// Saved searches. Another user's search is `NotFound`, as if it did not exist. A change is
// committed together with `entry`, which gets only the search's id, as its name may quote a filter.

namespace sluice::store {

inline constexpr std::int64_t max_searches_per_owner = 200;

struct SavedSearch {
  /// Unset until it is saved.
  std::optional<std::int64_t> id;
  std::string name;
  std::string cluster;
  Timestamp updated = 0;
  /// JSON objects.
  std::string search;
  std::optional<std::string> view;
  /// For `save_search`: the stored one is replaced only if this is its `updated`.
  std::optional<Timestamp> if_updated;
};

/// Sorted by name.
Result<std::vector<SavedSearch>> list_searches(Store& store, const std::string& owner);

/// Adds `search`, or replaces the one with its id. `Invalid` when another of the owner's has that
/// name, `Limit` when they have too many, and `Denied` when `if_updated` does not hold.
Result<SavedSearch> save_search(Store& store, const std::string& owner, SavedSearch search,
                                access::AuditEntry entry);

Result<> delete_search(Store& store, const std::string& owner, std::int64_t id,
                       access::AuditEntry entry);

}  // namespace sluice::store
