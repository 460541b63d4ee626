#pragma once

#include <memory>

#include "formats/registry/registry.h"
#include "formats/registry/settings.h"
#include "sluice/result.h"

namespace sluice::registry {

/// The registry behind Confluent's REST API, or null when no URL is set. It connects to nothing.
Result<std::shared_ptr<const RegistryClient>> open(const RegistrySettings& settings);

/// Whether both name one registry, whose ids therefore mean the same. Their logins may differ.
bool is_same_registry(const RegistrySettings& one, const RegistrySettings& other);

}  // namespace sluice::registry
