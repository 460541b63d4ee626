#pragma once

#include "engine/scan/read_state.h"
#include "kafka/client/source.h"

namespace sluice::scan {

/// Delivers what is left of a read, each partition in offset order.
Result<Stop> read_forward(ReadState& state, client::Source& source);

}  // namespace sluice::scan
