#pragma once

#include <memory>

#include "formats/registry/registry.h"
#include "net/core/registry_settings.h"
#include "sluice/result.h"

namespace sluice::registry {

/// The registry behind Confluent's REST API, or null when no URL is set. It connects to nothing.
Result<std::shared_ptr<const RegistryClient>> open(const net::RegistrySettings& settings);

/// Whether two settings name one registry, whose ids therefore mean the same. Their logins may
/// differ.
bool is_same_registry(const net::RegistrySettings& one, const net::RegistrySettings& other);

}  // namespace sluice::registry
