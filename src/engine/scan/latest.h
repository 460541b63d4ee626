#pragma once

#include "engine/scan/read_state.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

/// The first pass of `Search::latest`. It reads the stored keys of each part of the plan that has
/// no `live` offsets yet, and gives it those. After any stop but `End`, no record can be called the
/// last of its key.
Result<Stop> find_latest(ReadState& state, client::Source& source);

}  // namespace sluice::scan
