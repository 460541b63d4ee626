#pragma once

#include "engine/scan/read_state.h"
#include "kafka/client/source.h"

namespace sluice::scan {

/// Gives each part of the plan that has not been here before its `skips`, from the indexes of its
/// topic. Nothing fails a read here: what an index cannot vouch for is scanned, and
/// `Findings::index_note` says why. It removes the files that it finds damaged or stale.
void consult_indexes(ReadState& state, client::Source& source);

}  // namespace sluice::scan
