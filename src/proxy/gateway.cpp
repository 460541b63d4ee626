#include "proxy/gateway.h"

#include "base/spelling.h"
#include "base/strings.h"
#include "proxy/filters/built_in.h"
#include "proxy/filters/routing.h"
#include "proxy/tls.h"
#include "proxy/token_name.h"

namespace sluice::proxy {
namespace {

/// Nobody may act as the proxy unless the file says so.
Result<> check_identity(const ListenerSettings& listener) {
  const ClusterSettings& cluster = listener.cluster;
  if (cluster.wants_sasl) {
    if (!listener.shared_identity) return {};
    return fail(Fault::Invalid,
                "upstream_identity: shared needs a cluster without SASL, as clients never use the "
                "proxy's login; give the proxy a TLS client certificate, or let clients log in");
  }
  if (listener.shared_identity) return {};
  const bool certified = cluster.connection.tls && has_certificate(*cluster.connection.tls);
  if (!certified && !(listener.tls && listener.tls->client_ca)) return {};
  return fail(
      Fault::Invalid,
      "{}; to allow that and have the proxy enforce their roles, set upstream_identity: shared",
      certified ? "its clients would reach the brokers under the proxy's TLS certificate"
                : "the brokers cannot see its clients' certificates, and would take them all for "
                  "the proxy");
}

/// Whether they differ in no more than certificates and secrets.
bool same_way(const ClusterSettings& one, const ClusterSettings& other) {
  return one.place.cluster == other.place.cluster && one.wants_sasl == other.wants_sasl &&
         one.connection.bootstrap == other.connection.bootstrap &&
         !one.connection.tls == !other.connection.tls &&
         !one.connection.sasl == !other.connection.sasl;
}

Result<std::unique_ptr<Definition>> define(const FilterSettings& filter, const Registry& registry,
                                           const Definition::Place& place) {
  if (const auto found = registry.all().find(filter.type); found != registry.all().end()) {
    return Definition::make(filter.name, found->second, filter.settings, place);
  }
  std::vector<std::string> types;
  for (const auto& [type, make] : registry.all()) types.push_back(type);
  const auto near = near_name(filter.type, types);
  return fail(Fault::Invalid, "{}: there is no filter type {}; {}", filter.settings.origin,
              filter.type,
              near ? formatted("did you mean {}?", *near) : "the types are " + join(types, ", "));
}

}  // namespace

Result<std::unique_ptr<Gateway>> Gateway::make(const ListenerSettings& listener,
                                               const Settings& all, const Registry& registry) {
  auto made = std::make_unique<Gateway>(listener, all.limits);
  made->apply(SLUICE_TRY(made->prepare(listener, all)));
  made->chain.time_limit = all.limits.filter_timeout;
  made->chain.read_token = [claim = listener.principal_claim](std::string_view token) {
    return name_in_token(token, claim);
  };

  Definitions& definitions = made->chain.definitions;
  const auto add = [&](const char* name, std::unique_ptr<FilterFactory> factory) {
    definitions.push_back(std::make_unique<Definition>(name, std::move(factory)));
  };
  if (listener.shared_identity) add("(grants)", make_grants(made->access));
  const Definition::Place place{listener.name, listener.cluster.place.cluster, all.directory};
  for (const FilterSettings& filter : listener.filters)
    definitions.push_back(SLUICE_TRY(define(filter, registry, place)));
  if (!made->brokers.can_ask()) add("(pathfinder)", make_pathfinder(made->brokers));
  add("(addresses)", make_addresses(made->brokers, made->routes));
  return made;
}

Result<Gateway::Changeable> Gateway::prepare(const ListenerSettings& listener,
                                             const Settings& all) const {
  if (listener.tls.has_value() != settings.tls.has_value() ||
      listener.shared_identity != settings.shared_identity ||
      !same_way(listener.cluster, settings.cluster)) {
    return fail(
        Fault::Invalid,
        "to change its cluster or upstream_identity, or to turn TLS on or off, takes a restart");
  }
  SLUICE_TRY(check_identity(listener));
  Changeable change{.access = std::make_shared<Access>(listener, all.roles),
                    .upstream = listener.cluster.connection};
  if (listener.tls) change.tls = SLUICE_TRY(load_listener_tls(*listener.tls));
  return change;
}

void Gateway::apply(Changeable change) {
  tls.set(std::move(change.tls));
  access.set(std::move(change.access));
  brokers.renew(std::move(change.upstream));
}

}  // namespace sluice::proxy
