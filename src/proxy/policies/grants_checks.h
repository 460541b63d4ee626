#pragma once

#include "proxy/policies/grants_authorizer.h"

// For each API that names topics: a `check_` function for its request, a `filter_` function for its
// response, or both. The table in grants.cpp ties them to their APIs.

namespace sluice::proxy::grants {

using RequestCheck = Later<RequestResult>(AnyRequest request, Authorizer& auth);
using ResponseCheck = Later<ResponseResult>(AnyResponse response, Authorizer& auth);

// grants_records.cpp
RequestCheck check_produce, check_fetch, check_share_fetch, check_share_acknowledge;
ResponseCheck filter_produce, filter_fetch, filter_share_fetch, filter_share_acknowledge;

// grants_offsets.cpp
RequestCheck check_list_offsets, check_leader_epoch, check_commit, check_txn_commit,
    check_offset_fetch;
ResponseCheck filter_list_offsets, filter_leader_epoch, filter_commit, filter_txn_commit,
    filter_offset_fetch;

// grants_topics.cpp
RequestCheck check_metadata, check_describe_partitions, check_describe_configs;
ResponseCheck filter_metadata, filter_describe_partitions, filter_describe_configs;

// grants_joining.cpp
RequestCheck check_join, check_consumer_heartbeat, check_share_heartbeat, check_add_partitions;

}  // namespace sluice::proxy::grants
