#pragma once

#include <string>

#include "app/cli/read_flags.h"
#include "app/cli/report.h"
#include "app/cli/stream_sink.h"
#include "engine/output/form.h"
#include "sluice/result.h"

namespace sluice::cli {

struct RemoteEnding {
  scan::Summary summary;
  /// Empty if the server did not get to say.
  std::string fetcher;
  RemoteFacts facts;
};

/// Has the server of --server run `search` and render it as `choice`, and gives `sink` the output
/// and the progress. As with `scan::read`, an error means that nothing was read.
Result<RemoteEnding> read_through_server(const ReadFlags& flags, const RemoteSearch& search,
                                         const output::OutputChoice& choice, StreamSink& sink);

}  // namespace sluice::cli
