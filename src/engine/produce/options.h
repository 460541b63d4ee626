#pragma once

#include <string_view>

namespace sluice::produce {

/// Whether messages name the command line's flags or the API's members.
enum class Wording { Flags, Members };

/// An option that a refusal suggests.
struct Option {
  std::string_view flag;
  std::string_view member;

  [[nodiscard]] std::string_view in(Wording wording) const {
    return wording == Wording::Flags ? flag : member;
  }
};

inline constexpr Option force_option{"--force", "force"};
inline constexpr Option lenient_option{"--lenient", "lenient"};
inline constexpr Option keep_timestamps_option{"--keep-timestamps", "keepTimestamps"};

}  // namespace sluice::produce
