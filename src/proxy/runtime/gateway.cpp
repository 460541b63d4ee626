#include "proxy/runtime/gateway.h"

#include "net/core/listener.h"
#include "proxy/policies/built_in.h"
#include "proxy/runtime/routing.h"
#include "proxy/runtime/tls.h"

namespace sluice::proxy {
namespace {

/// Nobody may act as the proxy unless the file says so.
Result<> check_identity(const ListenerSettings& listener) {
  const UpstreamSettings& cluster = listener.cluster;
  if (cluster.wants_sasl) {
    if (cluster.connection.tls && !listener.tls && !listener.declines_tls &&
        !net::is_loopback(listener.listen.host)) {
      return fail(Fault::Invalid,
                  "the cluster takes logins only over TLS, and this address would take them in the "
                  "clear; give the listener tls in a configuration file, or tls: false if "
                  "something else encrypts its traffic");
    }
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

/// Whether two settings for a cluster differ in no more than certificates and secrets.
bool same_upstream(const UpstreamSettings& one, const UpstreamSettings& other) {
  return one.place.cluster == other.place.cluster && one.wants_sasl == other.wants_sasl &&
         one.connection.bootstrap == other.connection.bootstrap &&
         !one.connection.tls == !other.connection.tls &&
         !one.connection.sasl == !other.connection.sasl;
}

}  // namespace

Result<std::unique_ptr<Gateway>> Gateway::make(const ListenerSettings& listener,
                                               const ProxySettings& all, const Registry& registry) {
  auto made = std::make_unique<Gateway>(listener, all.limits);
  made->apply(SLUICE_TRY(made->prepare(listener, all, registry)));
  return made;
}

Result<std::shared_ptr<ListenerFilters>> Gateway::make_filters(const ListenerSettings& listener,
                                                               const ProxySettings& all,
                                                               const Registry& registry,
                                                               const Policies& policies) {
  auto made = std::make_shared<ListenerFilters>();
  made->chain.time_limit = filter_timeout_;
  const auto add = [&](const char* name, std::unique_ptr<FilterFactory> factory) {
    made->chain.definitions.push_back(std::make_unique<ConfiguredFilter>(name, std::move(factory)));
  };
  if (listener.enforces_grants()) add("(grants)", make_grants(made->access));
  SLUICE_TRY(made->add(listener, all, registry, policies));
  if (!brokers.can_ask()) add("(pathfinder)", make_pathfinder(brokers));
  add("(addresses)", make_addresses(brokers, routes));
  return made;
}

Result<Gateway::Changeable> Gateway::prepare(const ListenerSettings& listener,
                                             const ProxySettings& all, const Registry& registry) {
  if (listener.tls.has_value() != settings.tls.has_value() ||
      listener.shared_identity != settings.shared_identity ||
      !same_upstream(listener.cluster, settings.cluster)) {
    return fail(
        Fault::Invalid,
        "to change its cluster or upstream_identity, or to turn TLS on or off, takes a restart");
  }
  SLUICE_TRY(check_identity(listener));
  const AccessRules rules{listener.cluster.place, listener.cluster.audit_topic,
                          listener.shared_identity, listener.principals, listener.default_roles};
  Changeable change{.access = std::make_shared<ListenerAccess>(rules, all.roles),
                    .upstream = listener.cluster.connection};
  if (listener.tls) change.tls = SLUICE_TRY(load_listener_tls(*listener.tls));
  const ListenerSettings whole = with_mask_filter(listener, all);
  change.setup = SLUICE_TRY(make_policy_setup(whole, all, change.access, setup_.get()));
  change.policies = SLUICE_TRY(make_policies(whole, change.setup.get()));
  if (generations_.empty() || !generations_.back()->fits(whole)) {
    change.filters = SLUICE_TRY(make_filters(whole, all, registry, change.policies));
  }
  return change;
}

bool Gateway::apply(Changeable change) {
  tls.set(std::move(change.tls));
  setup_ = std::move(change.setup);
  brokers.renew(std::move(change.upstream));
  std::erase_if(generations_, [](const auto& old) { return old.use_count() == 1; });
  (change.filters ? change.filters : generations_.back())->access.set(std::move(change.access));
  if (!change.filters) {
    generations_.back()->replace(change.policies);
    return false;
  }
  filters.set(generations_.emplace_back(std::move(change.filters)));
  return true;
}

}  // namespace sluice::proxy
