#pragma once

#include "engine/scan/read_state.h"
#include "kafka/client/source.h"

namespace sluice::scan {

/// Delivers what is left of a read, newest first. Each partition is read backwards, a window at a
/// time, and the partitions' heads are merged by timestamp, then partition. The merge sees every
/// record, matching or not, so a filter never changes the order.
Result<Stop> read_newest(ReadState& state, client::Source& source);

}  // namespace sluice::scan
