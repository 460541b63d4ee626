#pragma once

#include "proxy/policies/grants_authorizer.h"

// For each API that names topics: a check of its request, a screen for its response, or both.

namespace sluice::proxy::grants {

using RequestCheck = Later<RequestResult>(AnyRequest request, Authorizer& judge);
using ResponseCheck = Later<ResponseResult>(AnyResponse response, Authorizer& judge);

// grants_records.cpp
RequestCheck check_produce, check_fetch, check_share_fetch, check_share_acknowledge;
ResponseCheck screen_produce, screen_fetch, screen_share_fetch, screen_share_acknowledge;

// grants_offsets.cpp
RequestCheck check_list_offsets, check_leader_epoch, check_commit, check_txn_commit,
    check_offset_fetch;
ResponseCheck screen_list_offsets, screen_leader_epoch, screen_commit, screen_txn_commit,
    screen_offset_fetch;

// grants_topics.cpp
RequestCheck check_metadata, check_describe_partitions, check_describe_configs;
ResponseCheck screen_metadata, screen_describe_partitions, screen_describe_configs;

// grants_joining.cpp
RequestCheck check_join, check_consumer_heartbeat, check_share_heartbeat, check_add_partitions;

}  // namespace sluice::proxy::grants
