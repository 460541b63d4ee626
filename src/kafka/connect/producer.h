#pragma once

#include <memory>

#include "kafka/client/producer.h"
#include "kafka/client/settings.h"

namespace sluice::client {

/// Connects to the cluster and looks the topic up. It never creates the topic.
Result<std::unique_ptr<Producer>> open_producer(const ConnectionSettings& settings,
                                                const ProducerOptions& options);

}  // namespace sluice::client
