#pragma once

namespace sluice::cli {

/// From now on the first SIGINT or SIGTERM is only noted. A second one ends the process.
void catch_signals();

/// The same for SIGHUP, unless it is ignored, as under `nohup`.
void catch_hangup();

/// The signal that was noted, or 0.
int caught_signal();

}  // namespace sluice::cli
