#pragma once

#include <functional>

namespace sluice::cli {

/// After this call the first SIGINT or SIGTERM is only noted. A second one ends the process.
void catch_signals();

/// Notes the first SIGHUP as `catch_signals` does SIGINT, unless it is ignored, as under `nohup`.
void catch_hangup();

/// The signal that was noted, or 0.
int caught_signal();

/// For a command that runs until it is stopped. Call it before any thread starts: then SIGHUP,
/// SIGINT and SIGTERM wait for `wait_for_stop` however early they come, and even under `nohup`.
void hold_signals();

/// Calls `reload` for each SIGHUP, until SIGINT or SIGTERM. A SIGINT after that ends the process.
void wait_for_stop(const std::function<void()>& reload);

}  // namespace sluice::cli
