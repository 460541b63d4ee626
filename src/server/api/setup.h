#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/registry/registry.h"
#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::server {

struct ServedCluster {
  access::ClusterScope place;
  client::ConnectionSettings connection;
  /// Null when it has none.
  std::shared_ptr<const registry::RegistryClient> registry;
  serde::Catalog catalog;
};

/// One version of the configuration, ready for use. Immutable: a reload makes another.
struct Setup {
  /// Compiles schema files and reads certificates. It connects to nothing. It keeps the schemas
  /// that the setup `before` it has had from the same registries.
  static Result<std::shared_ptr<const Setup>> make(ServerSettings settings,
                                                   const Setup* before = nullptr);

  /// Null when there is none.
  [[nodiscard]] const ServedCluster* find(std::string_view name) const;

  /// The masks on a topic, whoever reads it.
  [[nodiscard]] std::vector<mask::MaskPtr> masks_on(const access::ClusterScope& place,
                                                    const std::string& topic) const;

  /// Those of them that bind someone with `rights`: all or none.
  [[nodiscard]] std::vector<mask::MaskPtr> masks_for(const access::Rights& rights,
                                                     const access::ClusterScope& place,
                                                     const std::string& topic) const;

  ServerSettings settings;
  std::vector<ServedCluster> clusters;
  /// Null for plain HTTP.
  std::shared_ptr<const http::ServerCertificate> tls;
};

using SetupPtr = std::shared_ptr<const Setup>;

}  // namespace sluice::server
