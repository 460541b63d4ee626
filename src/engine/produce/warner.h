#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice::produce {

/// Whether messages name the command line's flags or the API's members.
enum class Wording { Flags, Members };

/// An option that a refusal suggests.
struct SuggestedOption {
  std::string_view flag;
  std::string_view member;

  [[nodiscard]] std::string_view in(Wording wording) const {
    return wording == Wording::Flags ? flag : member;
  }
};

inline constexpr SuggestedOption force_option{"--force", "force"};
inline constexpr SuggestedOption lenient_option{"--lenient", "lenient"};
inline constexpr SuggestedOption keep_timestamps_option{"--keep-timestamps", "keepTimestamps"};

/// Marks a refusal that `lenient_option` gets past.
inline Error unless_lenient(const Error& refusal) {
  return refusal.with(ErrorField::Code, lenient_option.member);
}

/// Passes each distinct warning on once. Not thread-safe.
class Warner {
 public:
  explicit Warner(std::function<void(std::string_view)> tell) : tell_(std::move(tell)) {}

  void warn(std::string_view warning) {
    if (is_new(warning)) tell_(warning);
  }

  /// Puts the line's number in front. The same warning about a later line is dropped.
  void warn_at(std::uint64_t line, std::string_view warning) {
    if (is_new(warning)) tell_(("line " + std::to_string(line) + ": ").append(warning));
  }

  /// For a warning that names a field. The input may have any number of those, so only the first
  /// ones are shown.
  void warn_of_field(std::string_view warning) {
    if (fields_ > most_fields || !is_new(warning)) return;
    tell_(++fields_ > most_fields ? "more warnings about fields are not shown" : warning);
  }

 private:
  static constexpr std::size_t most_fields = 100;

  bool is_new(std::string_view warning) {
    return !told_.contains(warning) && told_.emplace(warning).second;
  }

  std::function<void(std::string_view)> tell_;
  std::set<std::string, std::less<>> told_;
  std::size_t fields_ = 0;
};

}  // namespace sluice::produce
