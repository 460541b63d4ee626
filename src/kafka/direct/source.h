#pragma once

#include <memory>

#include "kafka/client/settings.h"
#include "kafka/client/source.h"

namespace sluice::client {

/// The source that speaks the Kafka protocol itself, and hands over batches as the broker sent
/// them. It does not support groups, or brokers before Kafka 0.11. It connects on first use.
Result<std::unique_ptr<Source>> open_direct_source(const ConnectionSettings& settings);

}  // namespace sluice::client
