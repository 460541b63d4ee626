#pragma once

namespace sluice {

/// How many threads this process can run at once, given its affinity and its container's quota.
unsigned usable_cores();

}  // namespace sluice
