#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/config/background_call.h"
#include "app/config/samples.h"
#include "formats/schema/shape.h"
#include "server/api/setup.h"
#include "sluice/result.h"

namespace sluice::config {

/// What a cluster's broker, registry and serde rules tell of its topics. It asks for each schema
/// once, and does not wait again for a broker or a registry that has failed to answer. It borrows
/// the cluster and the rules. One thread calls it.
class ClusterSchemas {
 public:
  struct Options {
    /// With a reason, the broker or the registry is not asked.
    std::optional<std::string> skips_broker;
    std::optional<std::string> skips_registry;
    /// How long one answer is waited for, and when all waiting ends.
    std::chrono::milliseconds patience{};
    Deadline deadline;
  };

  /// Lists the topics and the subjects.
  ClusterSchemas(const server::ServedCluster& cluster, const std::vector<serde::Rule>& rules,
                 Options options);

  /// The cluster's topics by name. An error says why they are not known.
  [[nodiscard]] const Result<std::map<std::string, client::Topic>>& topics() const {
    return topics_;
  }
  /// The registry's subjects, sorted. None when there is no registry.
  [[nodiscard]] const Result<std::vector<std::string>>& subjects() const { return subjects_; }

  /// The topics and globs that a subject or a rule is for, whether or not they exist yet.
  [[nodiscard]] std::vector<std::string> foreseen_topics(serde::Side side) const;

  /// Where the schemas of one side of a topic are.
  struct Sources {
    /// The index of the rule that names a schema file.
    std::optional<std::size_t> file;
    std::vector<std::string> subjects;
    /// Why it is not known whether there are any schemas.
    std::optional<std::string> gap;
  };
  /// With `unlisted`, also tries a subject that the registry's list lacks, as it may lack an alias.
  Sources sources(const std::string& topic, serde::Side side, bool unlisted);

  /// The shape of the schema file that a rule names.
  const Result<schema::Shape>& file(std::size_t rule, serde::Side side);
  /// The shape of one version of a subject. With no version, the latest.
  const Result<schema::Shape>& subject(const std::string& name,
                                       std::optional<std::int32_t> version);
  /// A subject's versions but the latest, newest first.
  const Result<std::vector<std::int32_t>>& older_versions(const std::string& subject);

  /// Samples the newest records of `topics`, which must exist.
  Result<std::vector<TopicSample>> samples(std::vector<client::Topic> topics);

 private:
  [[nodiscard]] Deadline next_deadline() const;
  template <typename Question>
  auto ask_registry(const Question& question);

  const server::ServedCluster& cluster_;
  const std::vector<serde::Rule>& rules_;
  Options options_;
  std::shared_ptr<client::Source> source_;
  Result<std::map<std::string, client::Topic>> topics_;
  Result<std::vector<std::string>> subjects_;
  std::optional<Error> broker_outage_;
  std::optional<Error> registry_outage_;
  std::map<std::pair<std::size_t, serde::Side>, Result<schema::Shape>> files_;
  std::map<std::pair<std::string, std::optional<std::int32_t>>, Result<schema::Shape>> versions_;
  std::map<std::string, Result<std::vector<std::int32_t>>> histories_;
};

}  // namespace sluice::config
