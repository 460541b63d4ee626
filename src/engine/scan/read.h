#pragma once

#include "engine/scan/request.h"
#include "engine/scan/sink.h"
#include "engine/scan/summary.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

/// Runs a read to its end on this thread, with workers on the other cores. If `source` meets
/// something that it does not support, the read goes on from there with the source's fallback.
///
/// An error means that the read was refused and nothing was read. A read that fails later gives a
/// summary that says so.
Result<Summary> read(const ReadRequest& request, client::Source& source, Sink& sink);

}  // namespace sluice::scan
