#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sluice/result.h"

namespace sluice::client {

struct JaasModule {
  /// The class, without its package: "ScramLoginModule".
  std::string name;
  std::map<std::string, std::string> options;
};

/// Reads the value of `sasl.jaas.config`: `MODULE FLAG NAME=VALUE ... ;`. An error repeats none of
/// it.
Result<JaasModule> parse_jaas(std::string_view text);

}  // namespace sluice::client
