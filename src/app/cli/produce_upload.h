#pragma once

#include "app/cli/remote.h"
#include "engine/produce/write_options.h"

namespace sluice::cli {

struct Uploaded {
  produce::WriteOutcome outcome;
  /// The server may have sent records, and did not say how many.
  bool unknown = false;
};

/// Has a server do what `produce::write` does. `feed` is null for typed records. Of `observer`,
/// `checked` is not used.
Uploaded upload(const Remote& remote, const produce::WriteOptions& order, produce::Feed* feed,
                const produce::WriteObserver& observer);

}  // namespace sluice::cli
