#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codec/shape.h"
#include "config/check.h"
#include "server/setup.h"
#include "sluice/result.h"

namespace sluice::config {

/// What a cluster's broker, registry and serde rules tell of its topics. It asks for each schema
/// once. It borrows the cluster and the rules.
class Survey {
 public:
  Survey(const server::Cluster& cluster, const std::vector<serde::Rule>& rules, Network network);

  [[nodiscard]] const std::string& cluster() const { return cluster_.place.cluster; }
  /// An error says why they are not known.
  [[nodiscard]] const Result<std::vector<std::string>>& topics() const { return topics_; }
  /// None when there is no registry.
  [[nodiscard]] const Result<std::vector<std::string>>& subjects() const { return subjects_; }

  /// Where the schemas of one side of a mask's topics are.
  struct Sources {
    /// Places in the list of rules.
    std::set<std::size_t> files;
    std::set<std::string> subjects;
    /// Topics that exist and have neither.
    std::vector<std::string> bare;
  };
  [[nodiscard]] Sources sources(const policy::Mask& mask, serde::Side side) const;

  const Result<codec::Shape>& file(std::size_t rule, serde::Side side);
  /// With no version, the latest.
  const Result<codec::Shape>& subject(const std::string& name, std::optional<std::int32_t> version);
  /// All but the latest, newest first.
  Result<std::vector<std::int32_t>> older_versions(const std::string& subject);

 private:
  bool add_sources(const std::string& topic, serde::Side side, Sources& sources) const;
  Result<codec::Shape> fetch(const std::string& name, std::optional<std::int32_t> version);

  const server::Cluster& cluster_;
  const std::vector<serde::Rule>& rules_;
  Result<std::vector<std::string>> topics_;
  Result<std::vector<std::string>> subjects_;
  /// Once the registry has stopped answering, it is not waited for again.
  std::optional<Error> outage_;
  std::map<std::pair<std::size_t, serde::Side>, Result<codec::Shape>> files_;
  std::map<std::pair<std::string, std::optional<std::int32_t>>, Result<codec::Shape>> versions_;
};

}  // namespace sluice::config
