#pragma once

#include <memory>

#include "kafka/client/producer.h"
#include "kafka/client/settings.h"

namespace sluice::client {

/// A producer that writes through librdkafka, to a topic that has to exist.
Result<std::unique_ptr<Producer>> open_rdkafka_producer(const ConnectionSettings& settings,
                                                        const ProducerOptions& options);

}  // namespace sluice::client
