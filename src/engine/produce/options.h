#pragma once

#include <string_view>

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

}  // namespace sluice::produce
