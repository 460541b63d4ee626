#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sluice/wire/message.h"

namespace sluice::wire {

struct RequestHeader {
  ApiKey api_key{};
  Version api_version = 0;
  std::int32_t correlation_id = 0;
  std::optional<std::string> client_id;
  UnknownTags unknown_tags;

  bool operator==(const RequestHeader&) const = default;
};

struct ResponseHeader {
  std::int32_t correlation_id = 0;
  UnknownTags unknown_tags;

  bool operator==(const ResponseHeader&) const = default;
};

}  // namespace sluice::wire
