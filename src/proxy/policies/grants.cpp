#include <algorithm>
#include <array>
#include <optional>

#include "proxy/policies/built_in.h"
#include "proxy/policies/grants_checks.h"
#include "sluice/format.h"

namespace sluice::proxy {
namespace grants {
namespace {

using wire::ApiKey;
using wire::ErrorCode;

/// What a client needs, on some topic of the cluster, to use an API at all.
struct Gate {
  std::optional<Operation> needed;
  /// What a broker answers to someone who lacks `needed`.
  ErrorCode refusal = ErrorCode::None;
};

constexpr Gate anyone{};
constexpr Gate cluster{Operation::Any, ErrorCode::ClusterAuthorizationFailed};
constexpr Gate topics{Operation::Any, ErrorCode::TopicAuthorizationFailed};
constexpr Gate groups{Operation::Read, ErrorCode::GroupAuthorizationFailed};
constexpr Gate producers{Operation::Write, ErrorCode::ClusterAuthorizationFailed};
constexpr Gate transactions{Operation::Write, ErrorCode::TransactionalIdAuthorizationFailed};
constexpr Gate admins{Operation::Admin, ErrorCode::ClusterAuthorizationFailed};

/// Refuses SASL where clients act as the proxy. Elsewhere anyone may try, as a client has its roles
/// only once it has logged in.
Later<RequestResult> check_login(AnyRequest /*request*/, Authorizer& auth) {
  if (!auth.shares_identity()) return auth.context().forward_request();
  return auth.refuse(ErrorCode::ClusterAuthorizationFailed, "log in under the proxy's identity");
}

struct Rule {
  ApiKey key;
  Gate gate;
  RequestCheck* check = nullptr;
  ResponseCheck* filter = nullptr;
};

/// What each API takes. One that is not listed needs the admin permission, which covers any that
/// Kafka adds.
constexpr std::array rules{
    Rule{ApiKey::Produce, topics, check_produce, filter_produce},
    Rule{ApiKey::Fetch, topics, check_fetch, filter_fetch},
    Rule{ApiKey::ShareFetch, groups, check_share_fetch, filter_share_fetch},
    Rule{ApiKey::ShareAcknowledge, groups, check_share_acknowledge, filter_share_acknowledge},

    Rule{ApiKey::ApiVersions, anyone},
    Rule{ApiKey::SaslHandshake, anyone, check_login},
    Rule{ApiKey::SaslAuthenticate, anyone, check_login},
    Rule{ApiKey::Metadata, anyone, check_metadata, filter_metadata},
    Rule{ApiKey::DescribeTopicPartitions, topics, check_describe_partitions,
         filter_describe_partitions},
    Rule{ApiKey::DescribeConfigs, cluster, check_describe_configs, filter_describe_configs},
    Rule{ApiKey::DescribeCluster, cluster},
    Rule{ApiKey::FindCoordinator, cluster},
    Rule{ApiKey::GetTelemetrySubscriptions, cluster},
    Rule{ApiKey::PushTelemetry, cluster},

    Rule{ApiKey::ListOffsets, topics, check_list_offsets, filter_list_offsets},
    Rule{ApiKey::OffsetForLeaderEpoch, topics, check_leader_epoch, filter_leader_epoch},
    Rule{ApiKey::OffsetCommit, groups, check_commit, filter_commit},
    Rule{ApiKey::OffsetFetch, groups, check_offset_fetch, filter_offset_fetch},

    Rule{ApiKey::JoinGroup, groups, check_join},
    Rule{ApiKey::SyncGroup, groups},
    Rule{ApiKey::Heartbeat, groups},
    Rule{ApiKey::LeaveGroup, groups},
    Rule{ApiKey::ConsumerGroupHeartbeat, groups, check_consumer_heartbeat},
    Rule{ApiKey::ShareGroupHeartbeat, groups, check_share_heartbeat},

    Rule{ApiKey::InitProducerId, producers},
    Rule{ApiKey::AddPartitionsToTxn, transactions, check_add_partitions},
    Rule{ApiKey::AddOffsetsToTxn, transactions},
    Rule{ApiKey::TxnOffsetCommit, transactions, check_txn_commit, filter_txn_commit},
    Rule{ApiKey::EndTxn, transactions},
};

const Rule* rule_for(ApiKey key) {
  const auto* found = std::ranges::find(rules, key, &Rule::key);
  return found == rules.end() ? nullptr : found;
}

/// Enforces one connection's grants, as the brokers' ACLs would.
class Grants final : public RequestFilter, public ResponseFilter {
 public:
  explicit Grants(const Reloadable<ListenerAccess>& access) : access_(access) {}

  Later<RequestResult> on_request(AnyRequest request, Context& context) override {
    Authorizer& auth = request_auth_.emplace(access_.get(), memory_, context);
    const Rule* rule = rule_for(request.api_key());
    const Gate& gate = rule == nullptr ? admins : rule->gate;
    if (gate.needed && !auth.allows_somewhere(*gate.needed))
      return auth.refuse(gate.refusal, formatted("send {}", wire::name_of(request.api_key())));
    if (rule == nullptr || rule->check == nullptr) return context.forward_request();
    return rule->check(request, auth);
  }

  [[nodiscard]] bool wants_response(ApiKey key, wire::Version /*version*/) const override {
    const Rule* rule = rule_for(key);
    return rule != nullptr && rule->filter != nullptr;
  }

  Later<ResponseResult> on_response(AnyResponse response, Context& context) override {
    Authorizer& auth = response_auth_.emplace(access_.get(), memory_, context);
    return rule_for(response.api_key())->filter(response, auth);
  }

 private:
  const Reloadable<ListenerAccess>& access_;
  ConnectionMemory memory_;
  /// Members, so that they outlast a deferred result. One for each direction is enough, as the
  /// filter nearest the client is handed one message at a time in each.
  std::optional<Authorizer> request_auth_;
  std::optional<Authorizer> response_auth_;
};

}  // namespace
}  // namespace grants

std::unique_ptr<FilterFactory> make_grants(const Reloadable<ListenerAccess>& access) {
  return factory_of([&access] { return std::make_unique<grants::Grants>(access); });
}

}  // namespace sluice::proxy
