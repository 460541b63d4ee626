#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json/build.h"

namespace sluice::access {

/// One entry of the audit trail. It never holds a filter's text, a compared value, record content
/// or a secret. So it holds no error message either, as a script's error can quote any of those.
struct AuditEntry {
  enum class Outcome {
    Started,  ///< Another entry says how it ended, unless the server died first.
    Done,
    Refused,
    Failed,
  };

  /// Empty when nobody is known.
  std::string user;
  /// How the user was identified: session, token, proxy, anonymous or cli. Empty with no user.
  std::string via;
  /// The peer's IP address.
  std::string address;
  /// Such as "read" or "user.add".
  std::string action;
  Outcome outcome = Outcome::Done;
  /// For a refusal or a failure, a fixed word: the code of the API's problem.
  std::string reason;
  std::string cluster;
  std::vector<std::string> topics;
  /// The id of the `Started` entry that this one closes.
  std::optional<std::int64_t> began;
  /// Numbers, fixed words, and the names of users, roles, topics and masks.
  json::Object details;
};

}  // namespace sluice::access
