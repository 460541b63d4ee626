#pragma once

#include <memory>

#include "kafka/client/source.h"
#include "kafka/rdkafka/admin.h"

namespace sluice::client::rdkafka {

/// Fetches the ranges that it is given, and knows of no group. `admin` outlives it.
std::unique_ptr<Fetcher> make_range_fetcher(RdkafkaAdmin& admin, FetchOptions options);

/// Adds membership of `options.group` to a fetcher of ranges. `admin` outlives it.
Result<std::unique_ptr<Fetcher>> make_group_fetcher(RdkafkaAdmin& admin, FetchOptions options,
                                                    std::unique_ptr<Fetcher> ranges);

}  // namespace sluice::client::rdkafka
