#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/registry/registry.h"
#include "server/api/settings.h"
#include "sluice/result.h"

namespace sluice::server {

/// One cluster of the configuration, with its registry client and its serdes ready for use.
struct ServedCluster {
  access::ClusterScope place;
  client::ConnectionSettings connection;
  /// Null when the cluster has no schema registry.
  std::shared_ptr<const registry::RegistryClient> registry;
  serde::Catalog catalog;
};

/// One version of the configuration, ready for use. It is immutable, so any thread may use it. A
/// reload makes another, and a request keeps the one that it began with alive.
struct Setup {
  /// Compiles schema files and reads certificates. It connects to nothing. It keeps the schemas
  /// that the setup `before` it has had from the same registries.
  static Result<std::shared_ptr<const Setup>> make(ServerSettings settings,
                                                   const Setup* before = nullptr);

  /// The cluster of that name, or null.
  [[nodiscard]] const ServedCluster* find(std::string_view name) const;

  /// The masks on a topic, whoever reads it.
  [[nodiscard]] std::vector<mask::MaskPtr> masks_on(const access::ClusterScope& place,
                                                    const std::string& topic) const;

  /// The masks on a topic for a reader with `rights`: none if they may read it unmasked, or else
  /// all.
  [[nodiscard]] std::vector<mask::MaskPtr> masks_for(const access::Rights& rights,
                                                     const access::ClusterScope& place,
                                                     const std::string& topic) const;

  ServerSettings settings;
  std::vector<ServedCluster> clusters;
  /// Null for plain HTTP.
  std::shared_ptr<const http::ServerCertificate> tls;
};

using SetupPtr = std::shared_ptr<const Setup>;

/// Whether the audit trail is copied to the topic. Clusters are compared by their bootstrap
/// addresses, as two names in the configuration may stand for one cluster.
bool is_audit_topic(const Setup& setup, const ServedCluster& cluster, const std::string& topic);

}  // namespace sluice::server
