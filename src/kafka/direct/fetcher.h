#pragma once

#include <memory>

#include "kafka/client/source.h"
#include "kafka/direct/broker_pool.h"

namespace sluice::client::direct {

/// A fetcher with a few lanes to each leader. A lane is a thread and a connection, and sends its
/// next fetch as soon as it has checked the batches of the last. One more thread finds new leaders.
/// `metadata` is the first guess at where they are.
std::unique_ptr<Fetcher> open_fetcher(std::unique_ptr<BrokerPool> cluster, ClusterMetadata metadata,
                                      FetchOptions options);

}  // namespace sluice::client::direct
