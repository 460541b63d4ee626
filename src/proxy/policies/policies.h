#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/filter/filter.h"
#include "engine/mask/mask.h"
#include "formats/registry/registry.h"
#include "formats/serde/catalog.h"
#include "formats/serde/registry_schemas.h"
#include "net/core/registry_settings.h"
#include "proxy/policies/access.h"
#include "proxy/policies/subject_cache.h"
#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

/// What a listener's record policies are made from, beside their own settings. They copy what they
/// keep.
struct PolicySetup {
  std::shared_ptr<const ListenerAccess> access;
  /// The names of the configuration file's roles.
  std::vector<std::string> roles;
  /// The configuration file's masks, if the listener applies them. Otherwise none.
  std::vector<mask::MaskPtr> masks;
  /// The cluster's serde rules, and the catalog that is made of them.
  std::vector<serde::Rule> serdes;
  serde::Catalog catalog;
  /// Null if the cluster has no Schema Registry.
  std::shared_ptr<const registry::RegistryClient> registry;
  net::RegistrySettings registry_settings;
  /// The registry's schemas, compiled for masking. Null with no registry.
  std::shared_ptr<serde::RegistrySchemas> schemas;
  std::shared_ptr<SubjectCache> subjects = std::make_shared<SubjectCache>();
  /// What relative paths start from.
  std::string directory;
};

}  // namespace sluice::proxy
