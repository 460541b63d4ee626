#pragma once

#include <memory>

#include "registry/registry.h"
#include "registry/settings.h"
#include "sluice/result.h"

namespace sluice::registry {

/// The registry behind Confluent's REST API, or null when no URL is set. It connects to nothing.
Result<std::shared_ptr<const Registry>> open(const Settings& settings);

}  // namespace sluice::registry
