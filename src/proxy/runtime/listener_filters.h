#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proxy/chain/host.h"
#include "proxy/policies/policies.h"
#include "proxy/runtime/settings.h"

namespace sluice::proxy {

/// The string under `claim` in a JWT. It checks no signature: that is for the broker.
std::optional<std::string> name_in_token(std::string_view token, const std::string& claim);

/// For each of a listener's `filters`: its record policy, or nothing if it is another kind.
using Policies = std::vector<ChooseRule>;

/// `listener`, with a `mask` last in its `filters` if it has to apply some mask and lists none.
/// There it meets records and topic names as they are stored, whatever the other filters do.
ListenerSettings with_mask_filter(ListenerSettings listener, const ProxySettings& all);

/// What the listener's record policies are made from, or null if it has none. It keeps what
/// `before`, the setup from before a reload or null, has learnt from the same Schema Registry.
Result<std::shared_ptr<const PolicySetup>> make_policy_setup(
    const ListenerSettings& listener, const ProxySettings& all,
    std::shared_ptr<const ListenerAccess> access, const PolicySetup* before);

Result<Policies> make_policies(const ListenerSettings& listener, const PolicySetup* setup);

/// The filters that a listener gives its connections, which share it. A reload can replace its
/// record policies and its roles under them. Any other change takes a new `ListenerFilters`.
class ListenerFilters {
 public:
  /// Makes the factories of `listener.filters`, and adds them to `chain`.
  Result<> add(const ListenerSettings& listener, const ProxySettings& all, const Registry& registry,
               const Policies& policies);

  /// Whether `listener` differs in no more than the settings of its policies, and its roles.
  [[nodiscard]] bool fits(const ListenerSettings& listener) const;

  /// Puts in the policies of a listener that `fits`. Any thread may still be using the old ones.
  void replace(const Policies& policies);

  Reloadable<ListenerAccess> access;
  ChainSetup chain;

 private:
  std::vector<FilterSettings> entries_;
  std::string principal_claim_;
  bool enforces_grants_ = false;
  std::shared_ptr<Reloadable<Policies>> policies_ = std::make_shared<Reloadable<Policies>>();
};

}  // namespace sluice::proxy
