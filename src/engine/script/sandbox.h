#pragma once

#include "sluice/result.h"

namespace sluice::script {

/// Confines this process, which has one thread, for good. It keeps only descriptor 0, is killed
/// when the thread that started it ends, and can then do little but compute, use that descriptor
/// and exit. Other system calls fail with EPERM.
Result<> enter_sandbox();

}  // namespace sluice::script
