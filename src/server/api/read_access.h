#pragma once

#include <memory>
#include <mutex>
#include <optional>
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

  /// Asks the store again. A problem once the caller could not open the same topics in the same
  /// way.
  std::optional<Problem> lost();

 private:
  class GuardedSource;

  [[nodiscard]] bool may_read(const std::string& topic);
  /// The permission that the read needs on `topic`, and the caller lacks.
  [[nodiscard]] std::optional<access::Permission> lacking(const std::string& topic) const;
  [[nodiscard]] std::vector<mask::MaskPtr> masks(const std::string& topic) const;
  Result<> refuse(access::Permission permission, const std::string& topic, const Problem& problem);
  Result<> check_masked(const mask::Masking& masking, const filter::CompiledFilter& filter);

  ApiCall& call_;
  const ServedCluster& cluster_;
  const query::Search& search_;
  const ReadPurpose& purpose_;

  std::mutex mutex_;
  ApiCall::Standing standing_;
  std::optional<Problem> lost_;
  std::vector<OpenedTopic> opened_;
  std::size_t taken_ = 0;
};

}  // namespace sluice::server
