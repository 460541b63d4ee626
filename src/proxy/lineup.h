#pragma once

#include <memory>
#include <vector>

#include "chain/host.h"
#include "proxy/policies/policies.h"
#include "proxy/settings.h"

namespace sluice::proxy {

/// For each of a listener's `filters`: its record policy, or nothing if it is another kind.
using Policies = std::vector<ChooseRule>;

Result<Policies> make_policies(const ListenerSettings& listener, const Settings& all,
                               std::shared_ptr<const Access> access);

/// Keeps the names of the record policies from plug-ins.
void reserve_policy_types(Registry& registry);

/// The filters that a listener gives its connections. Only its policies can change.
class Lineup {
 public:
  /// Makes the factories of `listener.filters`, and adds them to `chain`.
  Result<> add(const ListenerSettings& listener, const Settings& all, const Registry& registry,
               const Policies& policies);

  /// Whether `listener` differs in no more than the settings of its policies.
  [[nodiscard]] bool fits(const ListenerSettings& listener) const;

  /// Of a listener that fits. Any thread may be using the old ones.
  void replace(const Policies& policies);

  ChainSetup chain;

 private:
  std::vector<FilterSettings> entries_;
  std::string principal_claim_;
  std::shared_ptr<Live<Policies>> policies_ = std::make_shared<Live<Policies>>();
};

}  // namespace sluice::proxy
