#pragma once

#include "kafka/protocol/layout.h"

namespace sluice::proxy {

/// The API, if clients may use it through the proxy. Null for one that is unknown, or that only
/// brokers and controllers speak among themselves.
const wire::Api* find_served(wire::ApiKey key);

inline bool is_sasl(wire::ApiKey key) {
  return key == wire::ApiKey::SaslHandshake || key == wire::ApiKey::SaslAuthenticate;
}

}  // namespace sluice::proxy
