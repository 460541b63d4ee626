#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kafka/client/source.h"
#include "server/api/call.h"
#include "server/api/guarded_read.h"

namespace sluice::server {

/// Which topics one read may see, and through which masks, from its start to its end. Any thread
/// may call it. Its arguments have to outlive it.
class ReadAccess {
 public:
  ReadAccess(ApiCall& call, const ServedCluster& cluster, const query::Search& search,
             const ReadPurpose& purpose);

  /// Refuses a topic that the request names, whether or not it exists.
  Result<> admit(const std::string& topic);

  /// Wraps `source`, so that it lacks the topics that the caller may not read.
  std::unique_ptr<client::Source> guard(std::unique_ptr<client::Source> source);

  /// Lets a topic into a read that has this filter.
  Result<scan::Decoding> open(const std::string& topic, const filter::CompiledFilter& filter);

  /// The topics that were opened since the last call.
  std::vector<OpenedTopic> take_opened();

  /// A timeline goes on without the topics that are refused, so they stay out of its own entry.
  /// This gives entries for those since the last call, one for each reason.
  std::vector<access::AuditEntry> take_refusals();

  /// For a timeline that did not begin: adds the topics that were refused to its own entry.
  void blame_refusals();

  /// Asks the store again. A problem once the caller could not open the same topics in the same
  /// way.
  std::optional<Problem> lost();

 private:
  class GuardedSource;

  /// Why a topic was refused.
  struct Refusal {
    std::string code;
    std::optional<access::Permission> needs;

    auto operator<=>(const Refusal&) const = default;
  };

  [[nodiscard]] bool may_read(const std::string& topic);
  /// The permission that the read needs on `topic`, and the caller lacks.
  [[nodiscard]] std::optional<access::Permission> lacking(const std::string& topic) const;
  [[nodiscard]] std::vector<mask::MaskPtr> masks(const std::string& topic) const;
  Result<> refuse(std::optional<access::Permission> needs, const std::string& topic,
                  const Problem& problem);
  void blame(access::AuditEntry& entry, const Refusal& refusal, const std::string& topic) const;
  /// Why the search cannot run under these masks, if it cannot.
  [[nodiscard]] std::optional<Problem> objection(const mask::Masking& masking,
                                                 const filter::CompiledFilter& filter) const;

  ApiCall& call_;
  const ServedCluster& cluster_;
  const query::Search& search_;
  const ReadPurpose& purpose_;

  std::mutex mutex_;
  ApiCall::Standing standing_;
  std::optional<Problem> lost_;
  std::vector<OpenedTopic> opened_;
  std::size_t taken_ = 0;
  /// A timeline's refused topics, and those of them that are not in the trail yet.
  std::set<std::string> refused_;
  std::map<Refusal, std::vector<std::string>> unrecorded_;
};

}  // namespace sluice::server
