#include "proxy/chain/records/share_stalls.h"

namespace sluice::proxy {

void ShareStalls::note(const std::string& topic, const FetchedPartition& fetched) {
  auto stall = std::make_shared<Stall>(std::string(fetched.records), fetched);
  stall->fetched.records = stall->records;
  stall->fetched.late = [] { return false; };
  const std::scoped_lock lock(mutex_);
  stalls_[topic] = std::move(stall);
}

std::shared_ptr<const ShareStalls::Stall> ShareStalls::find(const std::string& topic) const {
  const std::scoped_lock lock(mutex_);
  const auto found = stalls_.find(topic);
  return found == stalls_.end() ? nullptr : found->second;
}

bool ShareStalls::lasts(const std::string& topic, const RecordRule& rule) {
  const auto stall = find(topic);
  if (!stall) return false;
  if (filter_partition(stall->fetched, rule).stalled) return true;
  const std::scoped_lock lock(mutex_);
  const auto found = stalls_.find(topic);
  if (found != stalls_.end() && found->second == stall) stalls_.erase(found);
  return stalls_.contains(topic);
}

}  // namespace sluice::proxy
