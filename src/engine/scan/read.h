#pragma once

#include <functional>
#include <memory>

#include "engine/scan/request.h"
#include "engine/scan/sink.h"
#include "engine/scan/summary.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::scan {

using SourceOpener = std::function<Result<std::unique_ptr<client::Source>>()>;

/// Runs a read to its end on this thread, with helpers on the other cores. If `source` meets
/// something that it does not support, the read goes on from there with `fallback`, when given.
///
/// An error means that the read was refused and nothing was read. A read that fails later gives a
/// summary that says so.
Result<Summary> read(const ReadRequest& request, client::Source& source, Sink& sink,
                     const SourceOpener& fallback = {});

}  // namespace sluice::scan
