#pragma once

#include <memory>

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

}  // namespace sluice::client
