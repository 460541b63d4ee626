#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "access/audit_entry.h"
#include "base/core/bytes.h"
#include "base/core/timestamp.h"
#include "server/store/store.h"
#include "sluice/result.h"

// The audit trail. Ids rise in the order of commits, so no entry appears behind one that was read.

namespace sluice::store {

class SqlConnection;

/// Adds an entry within the caller's write transaction, and gives its id.
Result<std::int64_t> add_entry(SqlConnection& connection, const access::AuditEntry& entry);

/// `word`, if it is an outcome's name.
Result<std::string> parse_outcome(std::string_view word);

struct TrailQuery {
  enum class Order { OldestFirst, NewestFirst };

  Order order = Order::OldestFirst;
  /// Only ids between these two, which are both excluded.
  std::int64_t after = 0;
  std::int64_t before = std::numeric_limits<std::int64_t>::max();

  std::optional<std::string> user;
  /// `read` finds every way of reading records, and `produce` every way of writing them.
  std::optional<std::string> action;
  std::optional<std::string> outcome;
  std::optional<std::string> cluster;
  std::optional<std::string> topic;
  /// Only times between these two, which are both included.
  std::optional<Timestamp> from;
  std::optional<Timestamp> to;
  /// When set, it decides on each entry that passes the other filters, and removes the topics that
  /// are not to be shown. `cluster` may be empty.
  std::function<bool(const std::string& cluster, std::vector<std::string>& topics)> admits;

  /// A page ends at this many entries, once it has this much text, or when it has looked at this
  /// many ids.
  std::size_t limit = 1000;
  std::size_t text_limit = 4 * mib;
  std::int64_t scan_limit = 100'000;
};

struct TrailPage {
  struct Entry {
    std::int64_t id;
    /// The API's `AuditEntry`, on one line.
    std::string json;
  };

  std::vector<Entry> entries;
  /// The next page's `after`, or its `before` going newest first. Only its absence means the end: a
  /// page may be short, or empty.
  std::optional<std::int64_t> next;
};

Result<TrailPage> read_trail(Store& store, const TrailQuery& query);

/// 0 when the trail is empty.
Result<std::int64_t> last_entry_id(Store& store);

/// The id of the last entry that a topic is known to have, or 0.
Result<std::int64_t> copied_up_to(Store& store, const std::string& cluster,
                                  const std::string& topic);
Result<> set_copied_up_to(Store& store, const std::string& cluster, const std::string& topic,
                          std::int64_t id);

}  // namespace sluice::store
