#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace sluice::produce {

/// Passes each distinct warning on once. Not thread-safe.
class Warner {
 public:
  explicit Warner(std::function<void(std::string_view)> tell) : tell_(std::move(tell)) {}

  void warn(std::string_view warning) {
    if (told_.size() > most || told_.contains(warning)) return;
    told_.emplace(warning);
    tell_(told_.size() > most ? "there are more warnings, which are not shown" : warning);
  }

 private:
  /// Warnings name fields, of which the input may have any number.
  static constexpr std::size_t most = 100;

  std::function<void(std::string_view)> tell_;
  std::set<std::string, std::less<>> told_;
};

}  // namespace sluice::produce
