#pragma once

#include <memory>

#include "kafka/client/producer.h"
#include "kafka/client/settings.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::client {

/// A source that reads through librdkafka. It speaks every login and record format that librdkafka
/// does, and can join a consumer group. The first call on it is the first to connect.
Result<std::unique_ptr<Source>> open_rdkafka_source(const ConnectionSettings& settings);

/// A producer that writes through librdkafka, to a topic that has to exist.
Result<std::unique_ptr<Producer>> open_rdkafka_producer(const ConnectionSettings& settings,
                                                        const ProducerOptions& options);

}  // namespace sluice::client
