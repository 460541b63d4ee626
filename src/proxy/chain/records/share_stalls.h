#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "proxy/chain/records/fetched.h"

namespace sluice::proxy {

/// The topics whose records cannot be filtered for now, each with data to try again on. Every share
/// fetch of a record uses up one of its deliveries, and then the broker archives it. So it is the
/// proxy that retries, for all of a filter's connections. Any thread may call it.
class ShareStalls {
 public:
  /// Copies data that had a failure which is worth a retry.
  void note(const std::string& topic, const FetchedPartition& fetched);

  [[nodiscard]] bool has(const std::string& topic) const { return find(topic) != nullptr; }

  /// Filters the topic's data again, and says whether it still stalls. If not, it is forgotten. For
  /// a worker thread.
  bool lasts(const std::string& topic, const RecordRule& rule);

 private:
  struct Stall {
    std::string records;
    FetchedPartition fetched;
  };

  [[nodiscard]] std::shared_ptr<const Stall> find(const std::string& topic) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Stall>> stalls_;
};

}  // namespace sluice::proxy
