#include "server/api/setup.h"

#include <algorithm>

#include "formats/registry/open.h"

namespace sluice::server {

Result<SetupPtr> Setup::make(ServerSettings settings, const Setup* before) {
  auto setup = std::make_shared<Setup>();
  for (const auto& [place, connection, serdes] : settings.clusters) {
    auto registry = SLUICE_TRY(registry::open(connection.registry));
    auto catalog = SLUICE_TRY(serde::Catalog::make(serdes, registry));
    const ServedCluster* const old = before == nullptr ? nullptr : before->find(place.cluster);
    if (old != nullptr && registry::is_same_registry(old->connection.registry, connection.registry))
      catalog.inherit(old->catalog);
    setup->clusters.push_back({place, connection, std::move(registry), std::move(catalog)});
  }
  if (settings.tls) setup->tls = SLUICE_TRY(http::load_credentials(*settings.tls));
  setup->settings = std::move(settings);
  return setup;
}

const ServedCluster* Setup::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      clusters, [&](const ServedCluster& cluster) { return cluster.place.cluster == name; });
  return found == clusters.end() ? nullptr : &*found;
}

std::vector<mask::MaskPtr> Setup::masks_on(const access::ClusterScope& place,
                                           const std::string& topic) const {
  std::vector<mask::MaskPtr> masks = settings.masks;
  std::erase_if(masks, [&](const auto& mask) { return !mask->applies_to(place.cluster, topic); });
  return masks;
}

std::vector<mask::MaskPtr> Setup::masks_for(const access::Rights& rights,
                                            const access::ClusterScope& place,
                                            const std::string& topic) const {
  if (rights.allows(access::Permission::ReadUnmasked, place, topic)) return {};
  return masks_on(place, topic);
}

bool is_audit_topic(const Setup& setup, const ServedCluster& cluster, const std::string& topic) {
  const std::optional<AuditCopy>& copy = setup.settings.audit_copy;
  const ServedCluster* const holder =
      copy && copy->topic == topic ? setup.find(copy->cluster) : nullptr;
  if (holder == nullptr) return false;
  const auto& brokers = cluster.connection.bootstrap;
  return std::ranges::find_first_of(brokers, holder->connection.bootstrap) != brokers.end();
}

}  // namespace sluice::server
