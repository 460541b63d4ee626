#pragma once

#include "app/cli/remote.h"
#include "engine/produce/write_options.h"

namespace sluice::cli {

struct Uploaded {
  produce::WriteOutcome outcome;
  /// The server may have sent records, and did not say how many.
  bool unknown = false;
};

/// Has a server write the records. `feed` is null for typed records. `observer.checked` is unused.
Uploaded upload(const Remote& remote, const produce::WriteOptions& options, produce::Feed* feed,
                const produce::WriteObserver& observer);

}  // namespace sluice::cli
