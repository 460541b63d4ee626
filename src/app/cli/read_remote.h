#pragma once

#include "app/cli/read_flags.h"
#include "app/cli/report.h"
#include "app/cli/stream_sink.h"
#include "engine/output/form.h"
#include "sluice/result.h"

namespace sluice::cli {

struct RemoteEnding {
  scan::Summary summary;
  RemoteFacts facts;
  /// As `output::OutputFormat::blank_columns` gave them on the server.
  std::vector<std::int64_t> blank_columns;
};

/// Refuses the flags that a server cannot follow, and puts the serdes' names into the search. It
/// compiles the filter, but for a script, only to check it.
Result<> prepare_remote(const ReadFlags& flags, scan::ReadRequest& request);

/// Has the server of --server run `search` and render it as `choice`, and gives `sink` the output
/// and the progress. As with `scan::read`, an error means that nothing was read.
Result<RemoteEnding> read_through_server(const ReadFlags& flags, const query::Search& search,
                                         const output::OutputChoice& choice, StreamSink& sink);

}  // namespace sluice::cli
