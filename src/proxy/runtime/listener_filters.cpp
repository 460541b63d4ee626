#include "proxy/runtime/listener_filters.h"

#include <algorithm>
#include <numeric>

#include "base/core/base64.h"
#include "base/core/spelling.h"
#include "base/core/strings.h"
#include "base/json/parser.h"
#include "formats/registry/open.h"
#include "proxy/policies/built_in.h"
#include "proxy/policies/entry.h"

namespace sluice::proxy {
namespace {

const BuiltInFilter* policy_type(const FilterSettings& filter) {
  return find_record_policy(filter.type);
}

/// Whether two settings are equal, apart from where in the file they stand.
bool same(const Setting& one, const Setting& other) {
  return one.kind == other.kind && one.key == other.key && one.scalar == other.scalar &&
         std::ranges::equal(one.children, other.children, same);
}

/// The indexes of `filters` in the order that they run, from the client's end. Every view is nearer
/// the client than the mask, as the records that it picks would tell of the fields that it saw. It
/// is the views that move, since the mask has to see what the filters behind it make of a record.
std::vector<std::size_t> order_of(const std::vector<FilterSettings>& filters) {
  std::vector<std::size_t> order(filters.size());
  std::iota(order.begin(), order.end(), 0);
  const auto mask = std::ranges::find(filters, "mask", &FilterSettings::type) - filters.begin();
  std::stable_partition(order.begin() + mask, order.end(),
                        [&](std::size_t i) { return filters[i].type == "view"; });
  return order;
}

Result<MakeFactory> maker_of(const FilterSettings& filter, const Registry& registry) {
  if (const auto found = registry.all().find(filter.type); found != registry.all().end())
    return found->second;
  std::vector<std::string> types;
  for (const auto& [type, make] : registry.all()) types.push_back(type);
  const auto near = near_name(filter.type, types);
  return fail(Fault::Invalid, "{}: there is no filter type {}; {}", filter.settings.origin,
              filter.type,
              near ? formatted("did you mean {}?", *near) : "the types are " + join(types, ", "));
}

}  // namespace

std::optional<std::string> name_in_token(std::string_view token, const std::string& claim) {
  const auto parts = split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  const auto payload = base64_decode(parts[1]);
  if (!payload) return std::nullopt;
  json::Parser parser;
  const auto claims = parser.parse(*payload).value_or(std::nullopt);
  if (!claims || claims->kind() != json::Kind::Object) return std::nullopt;

  std::optional<std::string> name;
  for (const json::Node value : claims->children()) {
    if (value.name().text() != claim) continue;
    // Parsers differ on which of two members counts.
    if (name || value.kind() != json::Kind::String) return std::nullopt;
    name = value.text();
  }
  // One of Kafka's validators trims the name, and another does not.
  if (!name || name->empty() || trim(*name) != *name) return std::nullopt;
  return name;
}

ListenerSettings with_mask_filter(ListenerSettings listener, const ProxySettings& all) {
  const auto is_on_cluster = [&](const mask::MaskPtr& mask) {
    return mask->clusters.empty() ||
           TopicGlobs{mask->clusters}.cover(listener.cluster.place.cluster);
  };
  auto& filters = listener.filters;
  if (listener.masks && std::ranges::any_of(all.masks, is_on_cluster) &&
      !std::ranges::contains(filters, "mask", &FilterSettings::type)) {
    const bool is_taken = std::ranges::contains(filters, "mask", &FilterSettings::name);
    filters.push_back({"mask", is_taken ? "(mask)" : "mask", {.kind = Setting::Kind::Map}});
  }
  return listener;
}

Result<std::shared_ptr<const PolicySetup>> make_policy_setup(
    const ListenerSettings& listener, const ProxySettings& all,
    std::shared_ptr<const ListenerAccess> access, const PolicySetup* before) {
  if (std::ranges::none_of(listener.filters, policy_type)) return nullptr;
  const UpstreamSettings& cluster = listener.cluster;
  const auto registry = SLUICE_TRY(registry::open(cluster.connection.registry));
  PolicySetup setup{.access = std::move(access),
                    .serdes = cluster.serdes,
                    .catalog = SLUICE_TRY(serde::Catalog::make(cluster.serdes, registry)),
                    .registry = registry,
                    .registry_settings = cluster.connection.registry,
                    .directory = all.directory};
  for (const auto& [role, grants] : all.roles) setup.roles.push_back(role);
  if (listener.masks) setup.masks = all.masks;
  if (registry)
    setup.schemas = std::make_shared<serde::RegistrySchemas>(registry, serde::SchemaUse::Rewriting);
  if (before != nullptr &&
      registry::is_same_registry(before->registry_settings, setup.registry_settings)) {
    setup.catalog.inherit(before->catalog);
    setup.schemas->inherit(*before->schemas);
    setup.subjects = before->subjects;
  }
  return std::make_shared<const PolicySetup>(std::move(setup));
}

Result<Policies> make_policies(const ListenerSettings& listener, const PolicySetup* setup) {
  const auto& filters = listener.filters;
  const auto masks = std::ranges::count(filters, "mask", &FilterSettings::type);
  if (masks > 1)
    return fail(Fault::Invalid, "it has {} mask filters, and one applies all of the file's masks",
                masks);
  Policies policies(filters.size());
  for (std::size_t i = 0; setup != nullptr && i < filters.size(); ++i) {
    if (const BuiltInFilter* type = policy_type(filters[i]))
      policies[i] = SLUICE_TRY(type->policy(filters[i].settings, *setup));
  }
  return policies;
}

Result<> ListenerFilters::add(const ListenerSettings& listener, const ProxySettings& all,
                              const Registry& registry, const Policies& policies) {
  entries_ = listener.filters;
  principal_claim_ = listener.principal_claim;
  enforces_grants_ = listener.enforces_grants();
  chain.read_token = [claim = principal_claim_](std::string_view token) {
    return name_in_token(token, claim);
  };
  replace(policies);
  const ConfiguredFilter::Place place{listener.name, listener.cluster.place.cluster, all.directory};
  for (const std::size_t i : order_of(entries_)) {
    const FilterSettings& filter = entries_[i];
    MakeFactory make = SLUICE_TRY(maker_of(filter, registry));
    if (policy_type(filter) != nullptr) {
      make = [&](const FactorySetup& setup) {
        return policy_type(filter)->runner(
            setup, [live = policies_, i](const std::string& topic, const Context& context) {
              return (*live->get())[i](topic, context);
            });
      };
    }
    chain.definitions.push_back(
        SLUICE_TRY(ConfiguredFilter::make(filter.name, make, filter.settings, place)));
  }
  return {};
}

bool ListenerFilters::fits(const ListenerSettings& listener) const {
  return listener.principal_claim == principal_claim_ &&
         listener.enforces_grants() == enforces_grants_ &&
         std::ranges::equal(
             entries_, listener.filters,
             [](const FilterSettings& one, const FilterSettings& other) {
               return one.type == other.type && one.name == other.name &&
                      (policy_type(one) != nullptr || same(one.settings, other.settings));
             });
}

void ListenerFilters::replace(const Policies& policies) {
  policies_->set(std::make_shared<Policies>(policies));
}

}  // namespace sluice::proxy
