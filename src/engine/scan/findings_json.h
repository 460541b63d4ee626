#pragma once

#include "base/json/build.h"
#include "base/json/members.h"
#include "engine/scan/summary.h"

namespace sluice::scan {

/// Adds `lost`, `heldBack`, `passed` and `unsearched`, as the API and `--stats` both list them. The
/// API `explains` each item of the last in a `warning`.
void add_omissions(json::Object& object, const Findings& findings, bool explains);

/// Adds the members of the API's `Counts`.
void add_counts(json::Object& event, const Findings& findings);

/// Replaces all but the cursor with what `add_counts` wrote.
void read_counts(json::Members& event, Findings& findings);

/// A member that may have a fraction.
std::optional<double> read_real(json::Members& members, std::string_view name);

}  // namespace sluice::scan
