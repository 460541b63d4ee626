#pragma once

#include <chrono>

#include "base/json/build.h"
#include "base/json/members.h"
#include "engine/scan/request.h"

namespace sluice::server {

/// Reads the API's `Search` from `members`, and holds it to the server's limits.
query::Search take_search(json::Members& members);

/// Refuses a `brokerTimeout` that would hold a slot for too long.
void check_broker_timeout(json::Members& members, std::chrono::milliseconds given);

/// What the audit trail keeps of a read: its range, the filter's mode and the number of conditions.
/// A filter's text may be as secret as the records, so it is left out.
json::Object audit_details(const query::Search& search, const scan::Picks& picks);

}  // namespace sluice::server
