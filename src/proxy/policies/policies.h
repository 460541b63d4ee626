#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/filter/filter.h"
#include "engine/mask/mask.h"
#include "formats/registry/registry.h"
#include "formats/serde/catalog.h"
#include "formats/serde/registry_schemas.h"
#include "net/core/registry_settings.h"
#include "proxy/policies/access.h"
#include "proxy/policies/validate_subject.h"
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

/// The rule of each topic, made when it is first asked for. Any thread may call it.
class RuleCache {
 public:
  using Rule = std::shared_ptr<const RecordRule>;

  /// `make` gives null for a topic that has no rule. It runs on an event loop, so it must not
  /// block.
  explicit RuleCache(std::function<Rule(const std::string& topic)> make) : make_(std::move(make)) {}

  Rule of(const std::string& topic) {
    // A producer can name any topic that it likes.
    constexpr std::size_t most = 10'000;
    const std::scoped_lock lock(mutex_);
    if (const auto found = rules_.find(topic); found != rules_.end()) return found->second;
    if (rules_.size() == most) rules_.clear();
    return rules_[topic] = make_(topic);
  }

 private:
  const std::function<Rule(const std::string& topic)> make_;
  std::mutex mutex_;
  std::map<std::string, Rule> rules_;
};

}  // namespace sluice::proxy
