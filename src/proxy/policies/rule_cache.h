#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "sluice/proxy/record_filter.h"

namespace sluice::proxy {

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
