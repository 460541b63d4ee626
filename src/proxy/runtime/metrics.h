#pragma once

#include <string>

#include "proxy/runtime/status.h"

namespace sluice::proxy {

/// The text of `/metrics`. No label holds a mask, a topic or anything that a client sent.
std::string metrics_text(const StatusSources& sources);

}  // namespace sluice::proxy
