#pragma once

#include <memory>

#include "kafka/client/admin.h"
#include "kafka/client/producer.h"
#include "kafka/client/settings.h"
#include "kafka/client/source.h"
#include "sluice/result.h"

namespace sluice::client {

/// Which client reads a cluster, as `--fetcher` names them.
enum class FetcherChoice { Auto, Direct, Librdkafka };

/// Opens a source on a cluster, without waiting for a broker. `Auto` reads through librdkafka when
/// `settings.librdkafka_only` is set. Otherwise it reads directly until `Source::fall_back` changes
/// it to librdkafka, which works once. `Direct` and `Librdkafka` never fall back.
Result<std::unique_ptr<Source>> open_source(const ConnectionSettings& settings,
                                            FetcherChoice choice = FetcherChoice::Auto);

/// Opens an admin client on a cluster, without waiting for a broker.
Result<std::unique_ptr<Admin>> open_admin(const ConnectionSettings& settings);

/// Connects to the cluster and looks the topic up. It never creates the topic.
Result<std::unique_ptr<Producer>> open_producer(const ConnectionSettings& settings,
                                                const ProducerOptions& options);

}  // namespace sluice::client
