#pragma once

#include <chrono>
#include <span>
#include <string_view>

#include "base/json/build.h"
#include "base/json/members.h"
#include "engine/scan/request.h"

namespace sluice::server {

/// Reads the API's `Search` from `members`, and holds it to the server's limits. With `only`, it
/// reads just the members named there.
query::Search take_search(json::Members& members, std::span<const std::string_view> only = {});

/// Refuses a `brokerTimeout` that would hold a slot for too long.
void check_broker_timeout(json::Members& members, std::chrono::milliseconds given);

/// What the audit trail keeps of a read: its range, the filter's mode, and the numbers of
/// conditions and targets. Their text may be as secret as the records, so it is left out.
json::Object audit_details(const query::Search& search, const scan::Picks& picks);

}  // namespace sluice::server
