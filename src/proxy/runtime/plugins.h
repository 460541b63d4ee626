#pragma once

#include <string>

#include "sluice/proxy/factory.h"

namespace sluice::proxy {

/// Loads a shared library, checks its ABI, and lets it add to `registry`. It stays loaded for the
/// life of the process. Errors name the file.
Result<> load_plugin(const std::string& path, Registry& registry);

}  // namespace sluice::proxy
