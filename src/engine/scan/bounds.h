#pragma once

#include "engine/scan/plan.h"
#include "engine/scan/request.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

// Asks the cluster where the ranges of a plan start and end.

namespace sluice::scan {

/// Looks up the parts' end offsets. Unless the read follows, their ranges end there.
Result<> find_ends(ReadPlan& plan, client::Source& source);

/// Looks up the parts' end offsets, and starts each range where the search says.
Result<> find_bounds(ReadPlan& plan, const ReadRequest& request, client::Source& source);

/// Refuses a position, named by `whose`, that is past the end of its partition.
Result<> check_reached(const PlannedPartition& part, Offset position, std::string_view whose);

}  // namespace sluice::scan
